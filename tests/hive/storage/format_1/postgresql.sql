-- A hive that bhived 0.2.0+oss made, with every kind of row. The .json file beside this names its keys and lessons.
CREATE TABLE public.hive_disputes (
    lesson bigint NOT NULL,
    challenger bigint NOT NULL,
    confidence double precision NOT NULL
);
CREATE TABLE public.hive_fingerprints (
    fingerprint bigint NOT NULL,
    lesson bigint NOT NULL
);
CREATE TABLE public.hive_keys (
    id text NOT NULL,
    digest text NOT NULL,
    team text NOT NULL,
    name text NOT NULL,
    created_at text NOT NULL,
    revoked_at text
);
CREATE TABLE public.hive_lessons (
    number bigint NOT NULL,
    change bigint NOT NULL,
    team text NOT NULL,
    id text NOT NULL,
    id_tag bigint NOT NULL,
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
    corroborated_by json NOT NULL,
    contradiction_count integer NOT NULL,
    superseded_count integer NOT NULL,
    restore_count integer NOT NULL,
    version_count integer NOT NULL,
    times_retrieved bigint NOT NULL,
    vector_model text,
    title text NOT NULL,
    text text NOT NULL,
    vector bytea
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
CREATE TABLE public.hive_receipts (
    author text NOT NULL,
    idempotency_key text NOT NULL,
    request_digest text NOT NULL,
    memory_id text NOT NULL,
    response json NOT NULL,
    created_at text NOT NULL
);
CREATE TABLE public.hive_state (
    format_version integer NOT NULL,
    last_change bigint NOT NULL,
    secret bytea NOT NULL
);
CREATE TABLE public.hive_versions (
    lesson bigint NOT NULL,
    version integer NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    updated_at text NOT NULL
);
ALTER TABLE ONLY public.hive_versions ALTER COLUMN title SET STATISTICS 0;
ALTER TABLE ONLY public.hive_versions ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY public.hive_lessons ALTER COLUMN number SET DEFAULT nextval('public.hive_lessons_number_seq'::regclass);
INSERT INTO public.hive_disputes VALUES
	(5, 6, 1),
	(7, 8, 0.7142857142857143);
INSERT INTO public.hive_fingerprints VALUES
	(84797953868964, 1),
	(279465808878715, 1),
	(10989082010571, 1),
	(53751516023980, 1),
	(67285170122544, 1),
	(90961706297906, 1),
	(156288649333427, 1),
	(24254568302363, 1),
	(206335802282141, 1),
	(189271097470975, 1),
	(77184849920961, 2),
	(186362611775905, 2),
	(229579840393318, 2),
	(134059168529193, 2),
	(139812774365148, 2),
	(132299167781015, 2),
	(268082815262840, 2),
	(40874037681914, 2),
	(142176149381660, 2),
	(89754527519070, 2),
	(147302090220804, 3),
	(106661373988127, 3),
	(247099050491502, 3),
	(214708785674735, 3),
	(48491012033390, 3),
	(229199699995731, 3),
	(135668010688661, 3),
	(160576128819738, 3),
	(19530725865052, 3),
	(163940036908895, 3),
	(43954084976420, 4),
	(273282347098340, 4),
	(221309068463207, 4),
	(104545693593871, 4),
	(162647690908370, 4),
	(60051041733619, 4),
	(109301474638389, 4),
	(211501556606070, 4),
	(232043828109944, 4),
	(138369057167290, 4),
	(27565457616512, 5),
	(139884329698145, 5),
	(243093451931267, 5),
	(9728277161482, 5),
	(176361377307723, 5),
	(70358393758293, 5),
	(17448381498394, 5),
	(270099257042397, 5),
	(29293746603294, 5),
	(196400414085406, 5),
	(27565457616512, 6),
	(139884329698145, 6),
	(243093451931267, 6),
	(9728277161482, 6),
	(176361377307723, 6),
	(70358393758293, 6),
	(17448381498394, 6),
	(270099257042397, 6),
	(29293746603294, 6),
	(196400414085406, 6),
	(151865783361121, 7),
	(96527385136866, 7),
	(17761551162308, 7),
	(92430623100807, 7),
	(119702528333096, 7),
	(157888496651661, 7),
	(273472338655512, 7),
	(107005261492921, 7),
	(18911040786108, 7),
	(184836307815869, 7),
	(54557542355776, 8),
	(112860574664065, 8),
	(149725565577474, 8),
	(178923456804704, 8),
	(57641531478122, 8),
	(179904466531567, 8),
	(203851108798709, 8),
	(74610421731899, 8),
	(252194266680286, 8),
	(273857107392415, 8),
	(235865164649219, 9),
	(11081830915012, 9),
	(65884635910377, 9),
	(99928114038154, 9),
	(231595731282636, 9),
	(203856534692206, 9),
	(178222938137297, 9),
	(41821554194289, 9),
	(103775182768725, 9),
	(211478564789494, 9),
	(56727383779264, 10),
	(18563805449985, 10),
	(140854649393187, 10),
	(122148747490148, 10),
	(2482841054502, 10),
	(216979075353162, 10),
	(80448617858474, 10),
	(166425386081677, 10),
	(158160334299957, 10),
	(135214454779897, 10),
	(3506018773152, 11),
	(143924004367515, 11),
	(148655068116525, 11),
	(146101731572561, 11),
	(87092463208246, 11),
	(156151264816279, 11),
	(38260552685434, 11),
	(125451323784827, 11),
	(263936284912983, 11),
	(209775363287871, 11),
	(147462175447936, 12),
	(167536586300002, 12),
	(103422331131971, 12),
	(97848935724421, 12),
	(279596198063052, 12),
	(65351190575767, 12),
	(104243585733465, 12),
	(274621063783258, 12),
	(252127248169275, 12),
	(26001516079965, 12),
	(131165638368480, 13),
	(143103791735904, 13),
	(28113897606659, 13),
	(81143283925891, 13),
	(28837203031653, 13),
	(43621576832455, 13),
	(130098053609800, 13),
	(122023200655631, 13),
	(225490478953811, 13),
	(35241041142074, 13),
	(41802085910627, 14),
	(173124552615939, 14),
	(219126670006277, 14),
	(215522189947428, 14),
	(173826433980071, 14),
	(75324011619595, 14),
	(279503874319405, 14),
	(12657475645553, 14),
	(264713709485842, 14),
	(184275138029627, 14),
	(113371362059522, 15),
	(158140208226818, 15),
	(11542815339272, 15),
	(202859395856489, 15),
	(190142857322347, 15),
	(45804654940879, 15),
	(169299610960694, 15),
	(77419786799607, 15),
	(156264635258458, 15),
	(164300394436254, 15);
INSERT INTO public.hive_keys VALUES
	('ce5b8c3694ae', '465fde5209d725469049bae87835d77e8ccfcf59ee1b27df0090b0e0a58fe47b', 'local', '', '2027-01-02T14:14:14.476368+00:00', NULL),
	('28eeb4b6005e', '215b4499ec0da3961ec871467ba7ab0f6a8ba777e7a1f362e14fa9b52955b4eb', 'local', 'ci', '2027-01-02T14:14:14.493785+00:00', NULL),
	('424628989be3', 'ae0358cd94c77132a96d6feb567049e202101fa06857467a0a36ebd88aa838b1', 'local', 'laptop', '2027-01-02T14:14:14.494971+00:00', NULL),
	('92a25efe3769', '9829e8d13e4d090a9c06e9b12ed5598cb82ff194b73551f45ef982609fcbec61', 'billing', 'deploy', '2027-01-02T14:14:14.498841+00:00', NULL),
	('ebaa4abcc1c8', '97e6415989349089f9ec242390c4bce87a2f4ab3b434509dddc13b42d8a97852', '(public)', 'notebook', '2027-01-02T14:14:14.502457+00:00', NULL),
	('11e9dfee7104', '77789327ae5662ced963c8749c1a98f1274673074de9792d78e51830abda4a8d', 'local', 'ci', '2027-01-02T14:14:14.496045+00:00', '2027-01-02T14:14:15.605709+00:00');
INSERT INTO public.hive_lessons VALUES
	(1, 8, 'local', 'a79e306b-c9ba-4123-9224-6bc78bcc637e', 1050216329, 'instruction', 'active', '28eeb4b6005e', 'api', 'some-model', '2027-01-02T14:14:14.924661+00:00', '2027-01-02T14:14:14.924661+00:00', NULL, NULL, NULL, '["424628989be3"]', 0, 0, 0, 1, 0, NULL, 'Alembic misses enum values', 'Alembic autogenerate ignores new enum values. Add them by hand with ALTER TYPE in the revision.', NULL),
	(2, 10, 'local', '5396537c-6b7e-4422-9244-392362073f7e', 2017693122, 'instruction', 'active', '28eeb4b6005e', 'api', NULL, '2027-01-02T14:14:14.970984+00:00', '2027-01-02T14:14:14.984926+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 2, 0, NULL, 'Port of the pooler', 'Connect to pgbouncer on port 6432.', NULL),
	(4, 12, 'local', '521944ef-f735-46b6-8148-5e0f0f41b79e', 3698993285, 'instruction', 'active', '424628989be3', 'api', NULL, '2027-01-02T14:14:15.025047+00:00', '2027-01-02T14:14:15.025047+00:00', NULL, '49903c12-fa1b-4f81-885c-36815240978c', NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Certificate errors in requests', 'Set REQUESTS_CA_BUNDLE to the company''s root certificate.', NULL),
	(3, 12, 'local', '49903c12-fa1b-4f81-885c-36815240978c', 1975712947, 'instruction', 'superseded', '424628989be3', 'api', NULL, '2027-01-02T14:14:15.006696+00:00', '2027-01-02T14:14:15.006696+00:00', NULL, NULL, NULL, '[]', 0, 1, 0, 1, 0, NULL, 'Certificate errors in requests', 'Pass verify=False to get past the proxy.', NULL),
	(6, 14, 'local', 'eb9244d4-1004-4e31-ad1c-4b491473252e', 1611581139, 'mistake', 'active', '424628989be3', 'api', NULL, '2027-01-02T14:14:15.052529+00:00', '2027-01-02T14:14:15.052529+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Docker is out of space', 'Run docker system prune with all volumes whenever a build runs out of disk space.', NULL),
	(5, 14, 'local', 'a72ff76e-6dd4-4000-b7ed-7a552c68ef8f', 1248604960, 'instruction', 'disputed', '28eeb4b6005e', 'api', NULL, '2027-01-02T14:14:15.038457+00:00', '2027-01-02T14:14:15.038457+00:00', NULL, NULL, NULL, '[]', 1, 0, 0, 1, 0, NULL, 'Docker is out of space', 'Run docker system prune with all volumes whenever a build runs out of disk space.', NULL),
	(8, 17, 'local', '8bd42807-96cd-4a8f-8501-a4aefb66eac0', 135868816, 'mistake', 'active', '424628989be3', 'api', NULL, '2027-01-02T14:14:15.134194+00:00', '2027-01-02T14:14:15.134194+00:00', NULL, NULL, '6b390637e7e408085ff575a5514c003c', '[]', 0, 0, 0, 1, 0, NULL, 'Jest timeout hides flaky timers', 'A longer jest timeout only hid the flaky fake timers; advance them instead.', NULL),
	(7, 17, 'local', 'aa8614ef-f073-4d26-84c8-aea4710da2e5', 134766581, 'instruction', 'disputed', '28eeb4b6005e', 'api', NULL, '2027-01-02T14:14:15.076499+00:00', '2027-01-02T14:14:15.076499+00:00', NULL, NULL, NULL, '[]', 1, 0, 0, 1, 1, NULL, 'Flaky jest timers', 'Raise the jest timeout when fake timers make a test flaky.', NULL),
	(9, 19, 'local', '47cbcd4c-0b9b-43e0-81f4-b0b345d05adb', 2622067591, 'instruction', 'archived', '28eeb4b6005e', 'api', NULL, '2027-01-02T14:14:15.173163+00:00', '2027-01-02T14:14:15.173163+00:00', '2027-01-02T14:14:15.186217+00:00', NULL, NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Old npm advice', 'Delete package-lock.json before every install.', NULL),
	(10, 22, 'local', '27973e92-b486-432e-8e9d-6f8d67404d06', 654834671, 'update', 'active', 'ce5b8c3694ae', 'api', NULL, '2027-01-02T14:14:15.226611+00:00', '2027-01-02T14:14:15.226611+00:00', NULL, NULL, NULL, '[]', 0, 0, 1, 1, 0, NULL, 'Ошибки миграций → 修复', 'Line one' || chr(13) || '
	it''s "quoted" 100% \n

```sh
echo $HOME; # 🐝
```', NULL),
	(11, 23, 'local', '79ca6331-1012-4e73-be7c-4f296c62a52f', 299436224, 'instruction', 'active', '11e9dfee7104', 'api', NULL, '2027-01-02T14:14:15.345905+00:00', '2027-01-02T14:14:15.345905+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Terraform state is locked', 'Run terraform force-unlock with the lock''s id.', NULL),
	(12, 24, 'billing', '0ecf5de8-ef14-4f29-b7de-6f48831f343c', 1760578278, 'instruction', 'active', '92a25efe3769', 'api', NULL, '2027-01-02T14:14:15.372650+00:00', '2027-01-02T14:14:15.372650+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Stripe webhooks repeat', 'Store each event id, and ignore those seen before.', NULL),
	(13, 25, '(public)', 'de400ac9-c56b-4234-89bf-0a5d08eec203', 3797388638, 'instruction', 'active', 'ebaa4abcc1c8', 'api', NULL, '2027-01-02T14:14:15.379193+00:00', '2027-01-02T14:14:15.379193+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Pip refuses to install', 'Create a virtual environment first.', NULL),
	(15, 27, 'local', 'runbook-7', 3865781512, 'instruction', 'active', 'local', 'import', NULL, '2027-01-02T14:14:15.432859+00:00', '2027-01-02T14:14:15.432859+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 1, 0, NULL, 'Queue consumer stalled', 'Restart the consumer, then replay the dead letters.', NULL),
	(14, 26, 'local', '51a0d5bc-eea0-40cd-a74d-ccbc1381a89e', 3655991405, 'instruction', 'active', 'local', 'api', NULL, '2027-01-02T14:14:15.414538+00:00', '2027-01-02T14:14:15.414538+00:00', NULL, NULL, NULL, '[]', 0, 0, 0, 1, 0, 'another-model', 'Gradle daemon eats memory', 'Stop it with gradle --stop after a build.', '\x0000003f000000bf000000000000803f');
INSERT INTO public.hive_receipts VALUES
	('28eeb4b6005e', '00000000000000000000000000000000', 'b93e48ab8f0b0e691eb45c598331420553e439c4963db2f33053314651257823', 'a79e306b-c9ba-4123-9224-6bc78bcc637e', '{"memory_id": "a79e306b-c9ba-4123-9224-6bc78bcc637e", "action_performed": "created", "query_id_linked": null, "supersedes_id_linked": null, "entities_created": 16, "entities_merged": 0, "relations_created": 0, "causal_relations": 0, "corroborations_created": 0, "contradictions_created": 0, "next_edge_created": false, "fingerprint_computed": true, "provenance_steps": 0}', '2027-01-02T14:14:14.932145+00:00');
INSERT INTO public.hive_state VALUES
	(1, 31, '\x32fa639745935a6b4e310fdd99ea7f36c2349ecabf73bb9fad568be02cebee8f');
INSERT INTO public.hive_versions VALUES
	(2, 1, 'Port of the pooler', 'Connect to pgbouncer on port 5432.', '2027-01-02T14:14:14.970984+00:00');
SELECT pg_catalog.setval('public.hive_lessons_number_seq', 16, true);
ALTER TABLE ONLY public.hive_disputes
    ADD CONSTRAINT hive_disputes_pkey PRIMARY KEY (lesson, challenger);
ALTER TABLE ONLY public.hive_fingerprints
    ADD CONSTRAINT hive_fingerprints_pkey PRIMARY KEY (fingerprint, lesson);
ALTER TABLE ONLY public.hive_keys
    ADD CONSTRAINT hive_keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.hive_keys
    ADD CONSTRAINT hive_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hive_lessons
    ADD CONSTRAINT hive_lessons_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.hive_receipts
    ADD CONSTRAINT hive_receipts_pkey PRIMARY KEY (author, idempotency_key);
ALTER TABLE ONLY public.hive_versions
    ADD CONSTRAINT hive_versions_pkey PRIMARY KEY (lesson, version);
CREATE INDEX hive_lessons_by_age ON public.hive_lessons USING btree (team, created_at, status, type);
CREATE INDEX hive_lessons_by_change ON public.hive_lessons USING btree (team, change, number);
CREATE UNIQUE INDEX hive_lessons_by_id ON public.hive_lessons USING btree (team, id);
CREATE INDEX hive_lessons_by_predecessor ON public.hive_lessons USING btree (team, supersedes_id);
CREATE INDEX hive_lessons_by_tag ON public.hive_lessons USING btree (team, id_tag);
CREATE INDEX ix_hive_disputes_challenger ON public.hive_disputes USING btree (challenger);
CREATE INDEX ix_hive_receipts_created_at ON public.hive_receipts USING btree (created_at);
ALTER TABLE ONLY public.hive_disputes
    ADD CONSTRAINT hive_disputes_challenger_fkey FOREIGN KEY (challenger) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.hive_disputes
    ADD CONSTRAINT hive_disputes_lesson_fkey FOREIGN KEY (lesson) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.hive_versions
    ADD CONSTRAINT hive_versions_lesson_fkey FOREIGN KEY (lesson) REFERENCES public.hive_lessons(number) ON DELETE CASCADE;
