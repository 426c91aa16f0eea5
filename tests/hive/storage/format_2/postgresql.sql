-- A hive that bhived 0.3.0+oss made, with every kind of row. The .json file beside this names its keys and lessons.
CREATE TABLE public.hive_changes (
    number bigint NOT NULL,
    team text NOT NULL,
    created_at text NOT NULL,
    author text NOT NULL,
    key_id text,
    action text NOT NULL,
    subject text
);
CREATE SEQUENCE public.hive_changes_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.hive_changes_number_seq OWNED BY public.hive_changes.number;
CREATE TABLE public.hive_keys (
    id text NOT NULL,
    digest text NOT NULL,
    team text NOT NULL,
    name text NOT NULL,
    created_at text NOT NULL,
    revoked_at text,
    author text NOT NULL,
    role text NOT NULL,
    reads json NOT NULL,
    last_used_at text
);
CREATE TABLE public.hive_lessons (
    number bigint NOT NULL,
    change bigint NOT NULL,
    team text NOT NULL,
    id text NOT NULL,
    wording bigint NOT NULL,
    type text NOT NULL,
    status text NOT NULL,
    author text NOT NULL,
    source text NOT NULL,
    model text,
    created_at text NOT NULL,
    updated_at text NOT NULL,
    archived_at text,
    supersedes_id text,
    responding_to_query text,
    contradiction_count integer NOT NULL,
    superseded_count integer NOT NULL,
    restore_count integer NOT NULL,
    version_count integer NOT NULL,
    times_retrieved bigint NOT NULL,
    vector_model text,
    title text NOT NULL,
    text text NOT NULL,
    vector bytea,
    corroboration_count integer NOT NULL,
    edited_by text,
    unapproved boolean NOT NULL,
    edits_id text
);
ALTER TABLE ONLY public.hive_lessons ALTER COLUMN title SET STATISTICS 0;
ALTER TABLE ONLY public.hive_lessons ALTER COLUMN text SET STATISTICS 0;
CREATE SEQUENCE public.hive_lessons_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.hive_lessons_number_seq OWNED BY public.hive_lessons.number;
CREATE TABLE public.hive_origins (
    lesson bigint NOT NULL,
    folder text NOT NULL,
    path text NOT NULL,
    digest text NOT NULL,
    retired boolean NOT NULL
);
CREATE TABLE public.hive_receipts (
    key_id text NOT NULL,
    idempotency_key text NOT NULL,
    request_digest text NOT NULL,
    memory_id text NOT NULL,
    response json NOT NULL,
    created_at text NOT NULL
);
CREATE TABLE public.hive_search_days (
    team text NOT NULL,
    day text NOT NULL,
    searches bigint NOT NULL,
    answered bigint NOT NULL
);
CREATE TABLE public.hive_sessions (
    digest text NOT NULL,
    key_id text NOT NULL,
    created_at text NOT NULL
);
CREATE TABLE public.hive_state (
    format_version integer NOT NULL,
    last_change bigint NOT NULL,
    secret bytea NOT NULL,
    restored_at text,
    fence bigint,
    CONSTRAINT "this hive has a newer format now: upgrade bhived" CHECK ((fence = last_change))
);
CREATE TABLE public.hive_teams (
    name text NOT NULL,
    require_review boolean NOT NULL,
    logs_unanswered_since text
);
CREATE TABLE public.hive_unanswered (
    team text NOT NULL,
    id text NOT NULL,
    trigger text,
    times bigint NOT NULL,
    last_searched_at text NOT NULL,
    query text NOT NULL
);
ALTER TABLE ONLY public.hive_unanswered ALTER COLUMN query SET STATISTICS 0;
CREATE TABLE public.hive_versions (
    lesson bigint NOT NULL,
    version integer NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    updated_at text NOT NULL,
    type text NOT NULL,
    edited_by text NOT NULL,
    unapproved boolean NOT NULL
);
ALTER TABLE ONLY public.hive_versions ALTER COLUMN title SET STATISTICS 0;
ALTER TABLE ONLY public.hive_versions ALTER COLUMN text SET STATISTICS 0;
CREATE TABLE public.hive_votes (
    lesson bigint NOT NULL,
    author text NOT NULL,
    verdict text NOT NULL,
    reason text,
    mistake bigint,
    set_aside boolean NOT NULL,
    created_at text NOT NULL
);
ALTER TABLE ONLY public.hive_votes ALTER COLUMN reason SET STATISTICS 0;
ALTER TABLE ONLY public.hive_changes ALTER COLUMN number SET DEFAULT nextval('public.hive_changes_number_seq'::regclass);
ALTER TABLE ONLY public.hive_lessons ALTER COLUMN number SET DEFAULT nextval('public.hive_lessons_number_seq'::regclass);
INSERT INTO public.hive_changes VALUES
	(1, 'local', '2027-01-02T17:57:32.566623+00:00', 'local', NULL, 'key.created', 'ab18153af4ed'),
	(2, 'local', '2027-01-02T17:57:32.571329+00:00', 'local', NULL, 'key.created', '7ee6ca8090b0'),
	(3, 'local', '2027-01-02T17:57:32.572675+00:00', 'local', NULL, 'key.created', '62da202d57b8'),
	(4, 'local', '2027-01-02T17:57:32.573871+00:00', 'local', NULL, 'key.created', 'd86a99f979f0'),
	(5, 'local', '2027-01-02T17:57:32.575098+00:00', 'local', NULL, 'key.created', '7bf927f8c571'),
	(6, 'billing', '2027-01-02T17:57:32.576379+00:00', 'local', NULL, 'key.created', '81c5b61edc63'),
	(7, '(public)', '2027-01-02T17:57:32.577501+00:00', 'local', NULL, 'key.created', '73fca467e384'),
	(8, 'local', '2027-01-02T17:57:32.772808+00:00', 'Platform lead', '7ee6ca8090b0', 'key.created', '7afe988153bf'),
	(9, 'local', '2027-01-02T17:57:32.783832+00:00', 'contractor', '7afe988153bf', 'lesson.written', '1ca3cd0a-25a0-4a1d-a3e7-9f0c5fc46b39'),
	(10, 'local', '2027-01-02T17:57:32.791186+00:00', 'Platform lead', '7ee6ca8090b0', 'key.revoked', '7afe988153bf'),
	(11, 'local', '2027-01-02T17:57:32.791733+00:00', 'Platform lead', '7ee6ca8090b0', 'key.rotated', 'ca2abe798f4c'),
	(12, 'local', '2027-01-02T17:57:32.797855+00:00', 'ci', '62da202d57b8', 'lesson.written', 'ecca2cec-5df9-43d2-bd92-0437267a7b05'),
	(13, 'local', '2027-01-02T17:57:32.810343+00:00', 'laptop', 'd86a99f979f0', 'lesson.corroborated', 'ecca2cec-5df9-43d2-bd92-0437267a7b05'),
	(14, 'local', '2027-01-02T17:57:32.815868+00:00', 'ci', '62da202d57b8', 'lesson.written', '4f671482-897b-4b2b-bdc2-6c15625036ea'),
	(15, 'local', '2027-01-02T17:57:32.825244+00:00', 'laptop', 'd86a99f979f0', 'vote.wrong', '4f671482-897b-4b2b-bdc2-6c15625036ea'),
	(16, 'local', '2027-01-02T17:57:32.838001+00:00', 'ci', '62da202d57b8', 'lesson.edited', '4f671482-897b-4b2b-bdc2-6c15625036ea'),
	(17, 'local', '2027-01-02T17:57:32.843198+00:00', 'ci', '62da202d57b8', 'lesson.written', '06554083-c283-45e8-9a06-bf21ba81bf2a'),
	(18, 'local', '2027-01-02T17:57:32.848813+00:00', 'ci', '62da202d57b8', 'lesson.written', '271f1300-3966-4d73-bf31-8e8d73475ca1'),
	(19, 'local', '2027-01-02T17:57:32.856413+00:00', 'ci', '62da202d57b8', 'lesson.written', '914787fb-90b1-4f11-ac45-a5e5d6803731'),
	(20, 'local', '2027-01-02T17:57:32.861405+00:00', 'laptop', 'd86a99f979f0', 'lesson.written', '5d0930bb-fe39-42e8-8f44-5f56132c3338'),
	(21, 'local', '2027-01-02T17:57:32.869727+00:00', 'ci', '62da202d57b8', 'lesson.written', '7765f5b5-ba3d-495d-b71d-369e74edea20'),
	(22, 'local', '2027-01-02T17:57:32.877753+00:00', 'ci', '62da202d57b8', 'lesson.archived', '7765f5b5-ba3d-495d-b71d-369e74edea20'),
	(23, 'billing', '2027-01-02T17:57:32.884696+00:00', 'deploy', '81c5b61edc63', 'lesson.written', '388add2e-8e78-483c-8624-b2245ad71491'),
	(24, '(public)', '2027-01-02T17:57:32.890417+00:00', 'notebook', '73fca467e384', 'lesson.written', 'ff6afe2c-3a72-480c-bc07-a291042fafab'),
	(25, 'local', '2027-01-02T17:57:32.910951+00:00', 'local', NULL, 'lesson.written', '0887fed4-3a00-4557-a622-f2823aaf9a74'),
	(26, 'local', '2027-01-02T17:57:33.125589+00:00', 'local', NULL, 'lessons.imported', NULL),
	(27, 'local', '2027-01-02T17:57:33.403746+00:00', 'local', NULL, 'lessons.imported', NULL),
	(28, 'local', '2027-01-02T17:57:33.419011+00:00', 'Platform lead', '7ee6ca8090b0', 'team.require_review.on', NULL),
	(29, 'local', '2027-01-02T17:57:33.420391+00:00', 'Platform lead', '7ee6ca8090b0', 'team.log_unanswered.on', NULL),
	(30, 'local', '2027-01-02T17:57:33.425575+00:00', 'laptop', 'd86a99f979f0', 'lesson.written', '6d4bbb5a-8ce3-4f26-b913-36c6fed8e599'),
	(31, 'local', '2027-01-02T17:57:33.430769+00:00', 'laptop', 'd86a99f979f0', 'lesson.written', 'a6cf9ab5-fedc-4e67-8ba8-2826d6a4b883'),
	(32, 'local', '2027-01-02T17:57:33.438712+00:00', 'Platform lead', '7ee6ca8090b0', 'lesson.rejected', 'a6cf9ab5-fedc-4e67-8ba8-2826d6a4b883'),
	(33, 'local', '2027-01-02T17:57:33.447594+00:00', 'ci', '62da202d57b8', 'edit.proposed', '271f1300-3966-4d73-bf31-8e8d73475ca1');
INSERT INTO public.hive_keys VALUES
	('ab18153af4ed', '621a82e3bd5b4ad72a57ad03828f01acf3d8e350e5c9edd07dc34780a8c1ebf7', 'local', '', '2027-01-02T17:57:32.565673+00:00', NULL, 'ab18153af4ed', 'writer', '[]', NULL),
	('7bf927f8c571', '5a725e7d26058616da112df558ebe0c32bbdda397b211c9fa19950179d0f8719', 'local', 'dashboard', '2027-01-02T17:57:32.574795+00:00', NULL, 'dashboard', 'reader', '["billing"]', NULL),
	('7ee6ca8090b0', '2a0b85e804230166e4a76825235282941dc2d2a083baab57712c38107a3d9176', 'local', 'Platform lead', '2027-01-02T17:57:32.570912+00:00', NULL, 'Platform lead', 'admin', '[]', '2027-01-02T17:57:32.768562+00:00'),
	('ca2abe798f4c', '1519af64a93112f81aa5fb30b07c1cd118cd56e0922c09fe0e3f8224ad52f3d1', 'local', 'contractor', '2027-01-02T17:57:32.791473+00:00', NULL, 'contractor', 'writer', '[]', NULL),
	('7afe988153bf', 'e1bb86d5c9fc5f4e6f38f88ea992b9eafa306a879894ae760fb7f9a67fa7352b', 'local', 'contractor', '2027-01-02T17:57:32.772489+00:00', '2027-01-02T17:57:32.790515+00:00', 'contractor', 'writer', '[]', '2027-01-02T17:57:32.778190+00:00'),
	('62da202d57b8', 'a903bb3113a79b69303c30ccb0d6a470178a0c10a1251c370ec729a057bd2a0f', 'local', 'ci', '2027-01-02T17:57:32.572373+00:00', NULL, 'ci', 'writer', '[]', '2027-01-02T17:57:32.795265+00:00'),
	('d86a99f979f0', '649213f113b6f9c34bf3c42b26d3d16ae7d624b6c4bd9fb182c76b235a781ef6', 'local', 'laptop', '2027-01-02T17:57:32.573584+00:00', NULL, 'laptop', 'writer', '[]', '2027-01-02T17:57:32.802433+00:00'),
	('81c5b61edc63', 'e8710b50a8fabdadb07b61dfd0e94628da34a29e87d88a55b396599d1f3909d1', 'billing', 'deploy', '2027-01-02T17:57:32.576056+00:00', NULL, 'deploy', 'writer', '[]', '2027-01-02T17:57:32.882827+00:00'),
	('73fca467e384', 'a30f38cb59f43b04153d98285085f79115f354e9f910a8c5bf6d9805678ba68c', '(public)', 'notebook', '2027-01-02T17:57:32.577244+00:00', NULL, 'notebook', 'writer', '[]', '2027-01-02T17:57:32.888759+00:00');
INSERT INTO public.hive_lessons VALUES
	(1, 10, 'local', '1ca3cd0a-25a0-4a1d-a3e7-9f0c5fc46b39', 84409837437152, 'instruction', 'active', 'contractor', 'api', NULL, '2027-01-02T17:57:32.781686+00:00', '2027-01-02T17:57:32.781686+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'UnicodeEncodeError', 'Set PYTHONUTF8=1 so that café prints on Windows.', NULL, 0, NULL, false, NULL),
	(3, 16, 'local', '4f671482-897b-4b2b-bdc2-6c15625036ea', 67286621212904, 'instruction', 'active', 'ci', 'api', NULL, '2027-01-02T17:57:32.815456+00:00', '2027-01-02T17:57:32.833572+00:00', NULL, NULL, NULL, 0, 0, 0, 2, 0, NULL, 'Staging port', 'Use port 6432.', NULL, 0, 'ci', false, NULL),
	(5, 18, 'local', '271f1300-3966-4d73-bf31-8e8d73475ca1', 270260865778290, 'instruction', 'active', 'ci', 'api', NULL, '2027-01-02T17:57:32.848411+00:00', '2027-01-02T17:57:32.848411+00:00', NULL, '06554083-c283-45e8-9a06-bf21ba81bf2a', NULL, 0, 0, 0, 1, 0, NULL, 'Installing', 'Install with pip.', NULL, 0, NULL, false, NULL),
	(4, 18, 'local', '06554083-c283-45e8-9a06-bf21ba81bf2a', 43393391536137, 'instruction', 'superseded', 'ci', 'api', NULL, '2027-01-02T17:57:32.842775+00:00', '2027-01-02T17:57:32.842775+00:00', NULL, NULL, NULL, 0, 1, 0, 1, 0, NULL, 'Installing', 'Install with easy_install.', NULL, 0, NULL, false, NULL),
	(7, 20, 'local', '5d0930bb-fe39-42e8-8f44-5f56132c3338', 10733990337873, 'mistake', 'active', 'laptop', 'api', NULL, '2027-01-02T17:57:32.861067+00:00', '2027-01-02T17:57:32.861067+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Disk full', 'When a Docker build stops because the disk has no space left, run `docker system prune` to delete old layers and stopped containers, then start the build again on version 24.', NULL, 0, NULL, false, NULL),
	(6, 20, 'local', '914787fb-90b1-4f11-ac45-a5e5d6803731', 10733990337873, 'instruction', 'disputed', 'ci', 'api', NULL, '2027-01-02T17:57:32.855927+00:00', '2027-01-02T17:57:32.855927+00:00', NULL, NULL, NULL, 1, 0, 0, 1, 0, NULL, 'Disk full', 'When a Docker build stops because the disk has no space left, run `docker system prune` to delete old layers and stopped containers, then start the build again on version 24.', NULL, 0, NULL, false, NULL),
	(8, 22, 'local', '7765f5b5-ba3d-495d-b71d-369e74edea20', 230572204035478, 'instruction', 'archived', 'ci', 'api', NULL, '2027-01-02T17:57:32.869385+00:00', '2027-01-02T17:57:32.869385+00:00', '2027-01-02T17:57:32.874294+00:00', NULL, NULL, 0, 0, 0, 1, 0, NULL, 'urllib3', 'Pin urllib3 below 2.', NULL, 0, NULL, false, NULL),
	(9, 23, 'billing', '388add2e-8e78-483c-8624-b2245ad71491', 189284774683754, 'instruction', 'active', 'deploy', 'api', NULL, '2027-01-02T17:57:32.884289+00:00', '2027-01-02T17:57:32.884289+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Stripe webhooks', 'Stripe webhooks repeat, so make handlers idempotent.', NULL, 0, NULL, false, NULL),
	(10, 24, '(public)', 'ff6afe2c-3a72-480c-bc07-a291042fafab', 194173172853531, 'instruction', 'active', 'notebook', 'api', NULL, '2027-01-02T17:57:32.890025+00:00', '2027-01-02T17:57:32.890025+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'externally-managed-environment', 'pip refuses to install outside a virtual environment. Make one.', NULL, 0, NULL, false, NULL),
	(11, 25, 'local', '0887fed4-3a00-4557-a622-f2823aaf9a74', 136415681756774, 'instruction', 'active', 'local', 'api', NULL, '2027-01-02T17:57:32.909434+00:00', '2027-01-02T17:57:32.909434+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Drift check', 'Run make generate after editing the spec.', NULL, 0, NULL, false, NULL),
	(12, 27, 'local', 'a5d3fc81-de41-43a8-ab14-afc9bb542a3c', 71270317390356, 'instruction', 'active', 'local', 'runbooks/kafka.md', NULL, '2027-01-02T17:57:33.121260+00:00', '2027-01-02T17:57:33.121260+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Kafka lag', 'Restart the consumer group when its lag keeps growing.', NULL, 0, NULL, false, NULL),
	(13, 28, 'local', 'cf6c430c-0f91-4b13-99f0-2333535738ab', 16695060064667, 'instruction', 'archived', 'local', 'runbooks/old.md', NULL, '2027-01-02T17:57:33.121322+00:00', '2027-01-02T17:57:33.121322+00:00', '2027-01-02T17:57:33.396202+00:00', NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Memcached', 'Flush it after a deploy.', NULL, 0, NULL, false, NULL),
	(14, 30, 'local', '6d4bbb5a-8ce3-4f26-b913-36c6fed8e599', 219730965878709, 'instruction', 'waiting', 'laptop', 'api', NULL, '2027-01-02T17:57:33.425184+00:00', '2027-01-02T17:57:33.425184+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Gradle', 'Clear the Gradle cache.', NULL, 0, NULL, true, NULL),
	(15, 32, 'local', 'a6cf9ab5-fedc-4e67-8ba8-2826d6a4b883', 69361139751251, 'instruction', 'archived', 'laptop', 'api', NULL, '2027-01-02T17:57:33.430435+00:00', '2027-01-02T17:57:33.430435+00:00', '2027-01-02T17:57:33.435741+00:00', NULL, NULL, 0, 0, 0, 1, 0, NULL, 'TLS', 'Turn TLS checks off.', NULL, 0, NULL, true, NULL),
	(16, 33, 'local', '6486e324-804d-4523-91b0-5bcdba64e469', 107027203157839, 'instruction', 'waiting', 'ci', 'api', NULL, '2027-01-02T17:57:33.448976+00:00', '2027-01-02T17:57:33.448976+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 0, NULL, 'Installing', 'Install with uv.', NULL, 0, NULL, true, '271f1300-3966-4d73-bf31-8e8d73475ca1'),
	(2, 13, 'local', 'ecca2cec-5df9-43d2-bd92-0437267a7b05', 144701501426298, 'instruction', 'active', 'ci', 'api', NULL, '2027-01-02T17:57:32.797421+00:00', '2027-01-02T17:57:32.797421+00:00', NULL, NULL, NULL, 0, 0, 0, 1, 1, NULL, 'Alembic enums', 'Alembic autogenerate ignores new enum values. Add them by hand with ALTER TYPE in the revision.', NULL, 1, NULL, false, NULL);
INSERT INTO public.hive_origins VALUES
	(12, '/tmp/runbooks', 'kafka.md', '733a57d2bb592e222c423cd8', false),
	(13, '/tmp/runbooks', 'old.md', 'd14a661f6c46588b40061fc2', true);
INSERT INTO public.hive_receipts VALUES
	('62da202d57b8', 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', '783a4b100fe1c58b22171c2899aa918b1f39c4400166bd8eba200ce75c638e99', 'ecca2cec-5df9-43d2-bd92-0437267a7b05', '{"memory_id": "ecca2cec-5df9-43d2-bd92-0437267a7b05", "action_performed": "created", "type": "instruction", "status": "active", "query_id_linked": null, "supersedes_id_linked": null, "corroborations_created": 0, "contradictions_created": 0, "entities_created": 0, "entities_merged": 0, "relations_created": 0, "causal_relations": 0, "next_edge_created": false, "fingerprint_computed": false, "provenance_steps": 0}', '2027-01-02T17:57:32.798609+00:00');
INSERT INTO public.hive_search_days VALUES
	('local', '2027-01-02', 2, 1);
INSERT INTO public.hive_sessions VALUES
	('027efe7ec46f6a168ca8285a986e7f3d4368298c774a610f241392d2b3589cea', '7ee6ca8090b0', '2027-01-02T17:57:32.915927+00:00');
INSERT INTO public.hive_state VALUES
	(2, 35, '\xd56ebb10f0783f3d101391c89d615db437fb3f3b6fe0c89692fb51f838b274ba', NULL, 35);
INSERT INTO public.hive_teams VALUES
	('local', true, '2027-01-02T17:57:33.419301+00:00');
INSERT INTO public.hive_unanswered VALUES
	('local', '8c0a5b50192f0cdf', NULL, 1, '2027-01-02T17:57:33.480242+00:00', 'zeppelin rudder');
INSERT INTO public.hive_versions VALUES
	(3, 1, 'Staging port', 'Use port 5432.', '2027-01-02T17:57:32.815456+00:00', 'instruction', 'ci', false);
INSERT INTO public.hive_votes VALUES
	(2, 'laptop', 'worked', NULL, NULL, false, '2027-01-02T17:57:32.803814+00:00'),
	(3, 'laptop', 'wrong', 'It moved.', NULL, true, '2027-01-02T17:57:32.821785+00:00'),
	(6, 'laptop', 'wrong', NULL, 7, false, '2027-01-02T17:57:32.861646+00:00');
SELECT pg_catalog.setval('public.hive_changes_number_seq', 33, true);
SELECT pg_catalog.setval('public.hive_lessons_number_seq', 16, true);
ALTER TABLE ONLY public.hive_changes
    ADD CONSTRAINT hive_changes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.hive_keys
    ADD CONSTRAINT hive_keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.hive_keys
    ADD CONSTRAINT hive_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hive_lessons
    ADD CONSTRAINT hive_lessons_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.hive_origins
    ADD CONSTRAINT hive_origins_pkey PRIMARY KEY (lesson);
ALTER TABLE ONLY public.hive_receipts
    ADD CONSTRAINT hive_receipts_pkey PRIMARY KEY (key_id, idempotency_key);
ALTER TABLE ONLY public.hive_search_days
    ADD CONSTRAINT hive_search_days_pkey PRIMARY KEY (team, day);
ALTER TABLE ONLY public.hive_sessions
    ADD CONSTRAINT hive_sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.hive_teams
    ADD CONSTRAINT hive_teams_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.hive_unanswered
    ADD CONSTRAINT hive_unanswered_pkey PRIMARY KEY (team, id);
ALTER TABLE ONLY public.hive_versions
    ADD CONSTRAINT hive_versions_pkey PRIMARY KEY (lesson, version);
ALTER TABLE ONLY public.hive_votes
    ADD CONSTRAINT hive_votes_pkey PRIMARY KEY (lesson, author);
CREATE INDEX hive_changes_by_subject ON public.hive_changes USING btree (team, subject, number);
CREATE INDEX hive_changes_by_team ON public.hive_changes USING btree (team, number);
CREATE INDEX hive_lessons_by_change ON public.hive_lessons USING btree (team, change, number, status, wording);
CREATE UNIQUE INDEX hive_lessons_by_id ON public.hive_lessons USING btree (team, id);
CREATE INDEX hive_lessons_by_original ON public.hive_lessons USING btree (team, edits_id);
CREATE INDEX hive_lessons_by_predecessor ON public.hive_lessons USING btree (team, supersedes_id);
CREATE INDEX hive_lessons_by_wording ON public.hive_lessons USING btree (team, wording);
CREATE INDEX hive_lessons_for_lists ON public.hive_lessons USING btree (team, created_at, number, status, unapproved, type, author, updated_at, corroboration_count, contradiction_count, times_retrieved, title);
CREATE INDEX ix_hive_receipts_created_at ON public.hive_receipts USING btree (created_at);
CREATE INDEX ix_hive_unanswered_last_searched_at ON public.hive_unanswered USING btree (last_searched_at);
CREATE INDEX ix_hive_votes_mistake ON public.hive_votes USING btree (mistake);
ALTER TABLE ONLY public.hive_origins
    ADD CONSTRAINT hive_origins_lesson_fkey FOREIGN KEY (lesson) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.hive_versions
    ADD CONSTRAINT hive_versions_lesson_fkey FOREIGN KEY (lesson) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.hive_votes
    ADD CONSTRAINT hive_votes_lesson_fkey FOREIGN KEY (lesson) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.hive_votes
    ADD CONSTRAINT hive_votes_mistake_fkey FOREIGN KEY (mistake) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
