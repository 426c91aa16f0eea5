-- A hive that bhived 0.3.0+oss made, with every kind of row. The .json file beside this names its keys and lessons.
PRAGMA journal_mode=WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE hive_state (
	format_version INTEGER NOT NULL, 
	last_change BIGINT NOT NULL, 
	secret BLOB NOT NULL, 
	restored_at TEXT, 
	fence BIGINT CONSTRAINT "this hive has a newer format now: upgrade bhived" CHECK (fence = last_change)
);
INSERT INTO hive_state VALUES(2,35,X'39e7de010f8e27ab4f815d88573f9c2b37931a1c69baf5c89a638afbe40b1d0a',NULL,35);
CREATE TABLE hive_keys (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	team TEXT NOT NULL, 
	name TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	revoked_at TEXT, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	reads JSON NOT NULL, 
	last_used_at TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO hive_keys VALUES('9eb345dfdf9d','49d4d0bba83d405edeea24558f4e152cb821e9d9c85c9384362db4daec9d0b1e','local','','2027-01-02T17:57:29.718229+00:00',NULL,'9eb345dfdf9d','writer','[]',NULL);
INSERT INTO hive_keys VALUES('3a896d5db878','86d5260cf4023c7c2cf3646610c865cb8092c360b4a12cb2a106ba6ab2f7a4a6','local','Platform lead','2027-01-02T17:57:29.728787+00:00',NULL,'Platform lead','admin','[]','2027-01-02T17:57:29.980986+00:00');
INSERT INTO hive_keys VALUES('2341cdac818e','db2acc1f7498632c922aad5da0497aa944a7c5a4212ef54687c2ca646d48eb4d','local','ci','2027-01-02T17:57:29.730921+00:00',NULL,'ci','writer','[]','2027-01-02T17:57:30.033787+00:00');
INSERT INTO hive_keys VALUES('f6aefaa89eb1','6b04edc3666ff7644a0798e1dbbeda686d5626fcfcdd5277307c495955df2150','local','laptop','2027-01-02T17:57:29.736463+00:00',NULL,'laptop','writer','[]','2027-01-02T17:57:30.045574+00:00');
INSERT INTO hive_keys VALUES('c5ec814ae70c','906a9433de9ad7467c1f24794312cb5cab0c8b8663202140bc03d990066b7619','local','dashboard','2027-01-02T17:57:29.740462+00:00',NULL,'dashboard','reader','["billing"]',NULL);
INSERT INTO hive_keys VALUES('dfd4d373cdce','373949c0d2ddc18b616073ff223f023d49e3015bc50e4841262367802c772db7','billing','deploy','2027-01-02T17:57:29.744464+00:00',NULL,'deploy','writer','[]','2027-01-02T17:57:30.163076+00:00');
INSERT INTO hive_keys VALUES('6c3fb1c8d176','afeef8110e0507240ec7df7ac167328c38f1ca6a895eafe3f9cf40fdd1725647','(public)','notebook','2027-01-02T17:57:29.748484+00:00',NULL,'notebook','writer','[]','2027-01-02T17:57:30.172317+00:00');
INSERT INTO hive_keys VALUES('0904a061549f','9208d80c6518e343b165d8513a7b482e8374764ec151d37085ac5417be8e969e','local','contractor','2027-01-02T17:57:29.988543+00:00','2027-01-02T17:57:30.020610+00:00','contractor','writer','[]','2027-01-02T17:57:30.001787+00:00');
INSERT INTO hive_keys VALUES('e1c71f4465ef','5d74799efd3dd292fa1a02e2bb413c405350f9202eb6a952702a96db6611b445','local','contractor','2027-01-02T17:57:30.021255+00:00',NULL,'contractor','writer','[]',NULL);
CREATE TABLE hive_sessions (
	digest TEXT NOT NULL, 
	key_id TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO hive_sessions VALUES('c180c574672fe60de3ec46cb80f3c6d0a9d73c27a7168f03953c326a950ade93','3a896d5db878','2027-01-02T17:57:30.186267+00:00');
CREATE TABLE hive_teams (
	name TEXT NOT NULL, 
	require_review BOOLEAN NOT NULL, 
	logs_unanswered_since TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO hive_teams VALUES('local',1,'2027-01-02T17:57:30.735020+00:00');
CREATE TABLE hive_lessons (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	change BIGINT NOT NULL, 
	team TEXT NOT NULL, 
	id TEXT NOT NULL, 
	wording BIGINT NOT NULL, 
	type TEXT NOT NULL, 
	status TEXT NOT NULL, 
	author TEXT NOT NULL, 
	source TEXT NOT NULL, 
	model TEXT, 
	created_at TEXT NOT NULL, 
	updated_at TEXT NOT NULL, 
	archived_at TEXT, 
	supersedes_id TEXT, 
	responding_to_query TEXT, 
	contradiction_count INTEGER NOT NULL, 
	superseded_count INTEGER NOT NULL, 
	restore_count INTEGER NOT NULL, 
	version_count INTEGER NOT NULL, 
	times_retrieved BIGINT NOT NULL, 
	vector_model TEXT, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	vector BLOB, 
	corroboration_count INTEGER NOT NULL, 
	edited_by TEXT, 
	unapproved BOOLEAN NOT NULL, 
	edits_id TEXT
);
INSERT INTO hive_lessons VALUES(1,10,'local','de7ab862-45f9-4fec-ac50-c8c444a3422f',84409837437152,'instruction','active','contractor','api',NULL,'2027-01-02T17:57:30.009374+00:00','2027-01-02T17:57:30.009374+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'UnicodeEncodeError','Set PYTHONUTF8=1 so that café prints on Windows.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(2,13,'local','c12aec53-b47d-4796-8d2b-28642e243af7',144701501426298,'instruction','active','ci','api',NULL,'2027-01-02T17:57:30.035391+00:00','2027-01-02T17:57:30.035391+00:00',NULL,NULL,NULL,0,0,0,1,1,NULL,'Alembic enums','Alembic autogenerate ignores new enum values. Add them by hand with ALTER TYPE in the revision.',NULL,1,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(3,16,'local','a75a4f86-db65-43b9-959f-964b5d64d217',67286621212904,'instruction','active','ci','api',NULL,'2027-01-02T17:57:30.067579+00:00','2027-01-02T17:57:30.090688+00:00',NULL,NULL,NULL,0,0,0,2,0,NULL,'Staging port','Use port 6432.',NULL,0,'ci',0,NULL);
INSERT INTO hive_lessons VALUES(4,18,'local','0344e2f2-5e15-456a-b519-a2a68b6f0aaa',43393391536137,'instruction','superseded','ci','api',NULL,'2027-01-02T17:57:30.102791+00:00','2027-01-02T17:57:30.102791+00:00',NULL,NULL,NULL,0,1,0,1,0,NULL,'Installing','Install with easy_install.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(5,18,'local','0af0dff0-5d97-41f6-b9fb-ef64a22c87f1',270260865778290,'instruction','active','ci','api',NULL,'2027-01-02T17:57:30.110354+00:00','2027-01-02T17:57:30.110354+00:00',NULL,'0344e2f2-5e15-456a-b519-a2a68b6f0aaa',NULL,0,0,0,1,0,NULL,'Installing','Install with pip.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(6,20,'local','1fe9efa8-863a-4904-bb00-5d9c98878222',10733990337873,'instruction','disputed','ci','api',NULL,'2027-01-02T17:57:30.123576+00:00','2027-01-02T17:57:30.123576+00:00',NULL,NULL,NULL,1,0,0,1,0,NULL,'Disk full','When a Docker build stops because the disk has no space left, run `docker system prune` to delete old layers and stopped containers, then start the build again on version 24.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(7,20,'local','3a72b700-4047-4503-8615-88d6d1525f6b',10733990337873,'mistake','active','laptop','api',NULL,'2027-01-02T17:57:30.130922+00:00','2027-01-02T17:57:30.130922+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'Disk full','When a Docker build stops because the disk has no space left, run `docker system prune` to delete old layers and stopped containers, then start the build again on version 24.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(8,22,'local','b0ce066f-5ff0-4a55-ad3e-f3925a7a66ed',230572204035478,'instruction','archived','ci','api',NULL,'2027-01-02T17:57:30.141813+00:00','2027-01-02T17:57:30.141813+00:00','2027-01-02T17:57:30.149865+00:00',NULL,NULL,0,0,0,1,0,NULL,'urllib3','Pin urllib3 below 2.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(9,23,'billing','8631510b-94a9-4602-b935-954eff7b0604',189284774683754,'instruction','active','deploy','api',NULL,'2027-01-02T17:57:30.163680+00:00','2027-01-02T17:57:30.163680+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'Stripe webhooks','Stripe webhooks repeat, so make handlers idempotent.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(10,24,'(public)','cf844074-431e-40fb-a0a2-5dbb1e5568e2',194173172853531,'instruction','active','notebook','api',NULL,'2027-01-02T17:57:30.172828+00:00','2027-01-02T17:57:30.172828+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'externally-managed-environment','pip refuses to install outside a virtual environment. Make one.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(11,25,'local','e836534d-9dde-471c-bef1-4cfb5875ce38',136415681756774,'instruction','active','local','api',NULL,'2027-01-02T17:57:30.181683+00:00','2027-01-02T17:57:30.181683+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'Drift check','Run make generate after editing the spec.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(12,27,'local','67fecc88-8817-421d-8084-f78d2af55402',71270317390356,'instruction','active','local','runbooks/kafka.md',NULL,'2027-01-02T17:57:30.385758+00:00','2027-01-02T17:57:30.385758+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'Kafka lag','Restart the consumer group when its lag keeps growing.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(13,28,'local','c9c2c914-9732-480b-9eed-f5bb0d0d483e',16695060064667,'instruction','archived','local','runbooks/old.md',NULL,'2027-01-02T17:57:30.385816+00:00','2027-01-02T17:57:30.385816+00:00','2027-01-02T17:57:30.716510+00:00',NULL,NULL,0,0,0,1,0,NULL,'Memcached','Flush it after a deploy.',NULL,0,NULL,0,NULL);
INSERT INTO hive_lessons VALUES(14,30,'local','6395696d-939f-45ba-8499-6e71540b8bcf',219730965878709,'instruction','waiting','laptop','api',NULL,'2027-01-02T17:57:30.739352+00:00','2027-01-02T17:57:30.739352+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'Gradle','Clear the Gradle cache.',NULL,0,NULL,1,NULL);
INSERT INTO hive_lessons VALUES(15,32,'local','8a7e8dea-e1b7-4674-a728-df71a3b28bd0',69361139751251,'instruction','archived','laptop','api',NULL,'2027-01-02T17:57:30.743018+00:00','2027-01-02T17:57:30.743018+00:00','2027-01-02T17:57:30.746901+00:00',NULL,NULL,0,0,0,1,0,NULL,'TLS','Turn TLS checks off.',NULL,0,NULL,1,NULL);
INSERT INTO hive_lessons VALUES(16,33,'local','0e075bab-ecbd-40df-843a-fe1deb9e7c8d',107027203157839,'instruction','waiting','ci','api',NULL,'2027-01-02T17:57:30.755016+00:00','2027-01-02T17:57:30.755016+00:00',NULL,NULL,NULL,0,0,0,1,0,NULL,'Installing','Install with uv.',NULL,0,NULL,1,'0af0dff0-5d97-41f6-b9fb-ef64a22c87f1');
CREATE TABLE hive_changes (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	team TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	author TEXT NOT NULL, 
	key_id TEXT, 
	action TEXT NOT NULL, 
	subject TEXT
);
INSERT INTO hive_changes VALUES(1,'local','2027-01-02T17:57:29.718912+00:00','local',NULL,'key.created','9eb345dfdf9d');
INSERT INTO hive_changes VALUES(2,'local','2027-01-02T17:57:29.728944+00:00','local',NULL,'key.created','3a896d5db878');
INSERT INTO hive_changes VALUES(3,'local','2027-01-02T17:57:29.731072+00:00','local',NULL,'key.created','2341cdac818e');
INSERT INTO hive_changes VALUES(4,'local','2027-01-02T17:57:29.736602+00:00','local',NULL,'key.created','f6aefaa89eb1');
INSERT INTO hive_changes VALUES(5,'local','2027-01-02T17:57:29.740598+00:00','local',NULL,'key.created','c5ec814ae70c');
INSERT INTO hive_changes VALUES(6,'billing','2027-01-02T17:57:29.744596+00:00','local',NULL,'key.created','dfd4d373cdce');
INSERT INTO hive_changes VALUES(7,'(public)','2027-01-02T17:57:29.748616+00:00','local',NULL,'key.created','6c3fb1c8d176');
INSERT INTO hive_changes VALUES(8,'local','2027-01-02T17:57:29.988715+00:00','Platform lead','3a896d5db878','key.created','0904a061549f');
INSERT INTO hive_changes VALUES(9,'local','2027-01-02T17:57:30.010506+00:00','contractor','0904a061549f','lesson.written','de7ab862-45f9-4fec-ac50-c8c444a3422f');
INSERT INTO hive_changes VALUES(10,'local','2027-01-02T17:57:30.021131+00:00','Platform lead','3a896d5db878','key.revoked','0904a061549f');
INSERT INTO hive_changes VALUES(11,'local','2027-01-02T17:57:30.021389+00:00','Platform lead','3a896d5db878','key.rotated','e1c71f4465ef');
INSERT INTO hive_changes VALUES(12,'local','2027-01-02T17:57:30.035647+00:00','ci','2341cdac818e','lesson.written','c12aec53-b47d-4796-8d2b-28642e243af7');
INSERT INTO hive_changes VALUES(13,'local','2027-01-02T17:57:30.054693+00:00','laptop','f6aefaa89eb1','lesson.corroborated','c12aec53-b47d-4796-8d2b-28642e243af7');
INSERT INTO hive_changes VALUES(14,'local','2027-01-02T17:57:30.067767+00:00','ci','2341cdac818e','lesson.written','a75a4f86-db65-43b9-959f-964b5d64d217');
INSERT INTO hive_changes VALUES(15,'local','2027-01-02T17:57:30.077218+00:00','laptop','f6aefaa89eb1','vote.wrong','a75a4f86-db65-43b9-959f-964b5d64d217');
INSERT INTO hive_changes VALUES(16,'local','2027-01-02T17:57:30.097372+00:00','ci','2341cdac818e','lesson.edited','a75a4f86-db65-43b9-959f-964b5d64d217');
INSERT INTO hive_changes VALUES(17,'local','2027-01-02T17:57:30.102988+00:00','ci','2341cdac818e','lesson.written','0344e2f2-5e15-456a-b519-a2a68b6f0aaa');
INSERT INTO hive_changes VALUES(18,'local','2027-01-02T17:57:30.110533+00:00','ci','2341cdac818e','lesson.written','0af0dff0-5d97-41f6-b9fb-ef64a22c87f1');
INSERT INTO hive_changes VALUES(19,'local','2027-01-02T17:57:30.123793+00:00','ci','2341cdac818e','lesson.written','1fe9efa8-863a-4904-bb00-5d9c98878222');
INSERT INTO hive_changes VALUES(20,'local','2027-01-02T17:57:30.131118+00:00','laptop','f6aefaa89eb1','lesson.written','3a72b700-4047-4503-8615-88d6d1525f6b');
INSERT INTO hive_changes VALUES(21,'local','2027-01-02T17:57:30.142005+00:00','ci','2341cdac818e','lesson.written','b0ce066f-5ff0-4a55-ad3e-f3925a7a66ed');
INSERT INTO hive_changes VALUES(22,'local','2027-01-02T17:57:30.151488+00:00','ci','2341cdac818e','lesson.archived','b0ce066f-5ff0-4a55-ad3e-f3925a7a66ed');
INSERT INTO hive_changes VALUES(23,'billing','2027-01-02T17:57:30.163860+00:00','deploy','dfd4d373cdce','lesson.written','8631510b-94a9-4602-b935-954eff7b0604');
INSERT INTO hive_changes VALUES(24,'(public)','2027-01-02T17:57:30.173017+00:00','notebook','6c3fb1c8d176','lesson.written','cf844074-431e-40fb-a0a2-5dbb1e5568e2');
INSERT INTO hive_changes VALUES(25,'local','2027-01-02T17:57:30.182669+00:00','local',NULL,'lesson.written','e836534d-9dde-471c-bef1-4cfb5875ce38');
INSERT INTO hive_changes VALUES(26,'local','2027-01-02T17:57:30.388287+00:00','local',NULL,'lessons.imported',NULL);
INSERT INTO hive_changes VALUES(27,'local','2027-01-02T17:57:30.721474+00:00','local',NULL,'lessons.imported',NULL);
INSERT INTO hive_changes VALUES(28,'local','2027-01-02T17:57:30.734886+00:00','Platform lead','3a896d5db878','team.require_review.on',NULL);
INSERT INTO hive_changes VALUES(29,'local','2027-01-02T17:57:30.735689+00:00','Platform lead','3a896d5db878','team.log_unanswered.on',NULL);
INSERT INTO hive_changes VALUES(30,'local','2027-01-02T17:57:30.739544+00:00','laptop','f6aefaa89eb1','lesson.written','6395696d-939f-45ba-8499-6e71540b8bcf');
INSERT INTO hive_changes VALUES(31,'local','2027-01-02T17:57:30.743191+00:00','laptop','f6aefaa89eb1','lesson.written','8a7e8dea-e1b7-4674-a728-df71a3b28bd0');
INSERT INTO hive_changes VALUES(32,'local','2027-01-02T17:57:30.748308+00:00','Platform lead','3a896d5db878','lesson.rejected','8a7e8dea-e1b7-4674-a728-df71a3b28bd0');
INSERT INTO hive_changes VALUES(33,'local','2027-01-02T17:57:30.754170+00:00','ci','2341cdac818e','edit.proposed','0af0dff0-5d97-41f6-b9fb-ef64a22c87f1');
CREATE TABLE hive_search_days (
	team TEXT NOT NULL, 
	day TEXT NOT NULL, 
	searches BIGINT NOT NULL, 
	answered BIGINT NOT NULL, 
	PRIMARY KEY (team, day)
);
INSERT INTO hive_search_days VALUES('local','2027-01-02',2,1);
CREATE TABLE hive_unanswered (
	team TEXT NOT NULL, 
	id TEXT NOT NULL, 
	"trigger" TEXT, 
	times BIGINT NOT NULL, 
	last_searched_at TEXT NOT NULL, 
	"query" TEXT NOT NULL, 
	PRIMARY KEY (team, id)
);
INSERT INTO hive_unanswered VALUES('local','8c0a5b50192f0cdf',NULL,1,'2027-01-02T17:57:30.771650+00:00','zeppelin rudder');
CREATE TABLE hive_receipts (
	key_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	request_digest TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	response JSON NOT NULL, 
	created_at TEXT NOT NULL, 
	PRIMARY KEY (key_id, idempotency_key)
);
INSERT INTO hive_receipts VALUES('2341cdac818e','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','783a4b100fe1c58b22171c2899aa918b1f39c4400166bd8eba200ce75c638e99','c12aec53-b47d-4796-8d2b-28642e243af7','{"memory_id": "c12aec53-b47d-4796-8d2b-28642e243af7", "action_performed": "created", "type": "instruction", "status": "active", "query_id_linked": null, "supersedes_id_linked": null, "corroborations_created": 0, "contradictions_created": 0, "entities_created": 0, "entities_merged": 0, "relations_created": 0, "causal_relations": 0, "next_edge_created": false, "fingerprint_computed": false, "provenance_steps": 0}','2027-01-02T17:57:30.037059+00:00');
CREATE TABLE hive_versions (
	lesson INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	updated_at TEXT NOT NULL, 
	type TEXT NOT NULL, 
	edited_by TEXT NOT NULL, 
	unapproved BOOLEAN NOT NULL, 
	PRIMARY KEY (lesson, version), 
	FOREIGN KEY(lesson) REFERENCES hive_lessons (number) ON DELETE CASCADE
);
INSERT INTO hive_versions VALUES(3,1,'Staging port','Use port 5432.','2027-01-02T17:57:30.067579+00:00','instruction','ci',0);
CREATE TABLE hive_votes (
	lesson INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	reason TEXT, 
	mistake INTEGER, 
	set_aside BOOLEAN NOT NULL, 
	created_at TEXT NOT NULL, 
	PRIMARY KEY (lesson, author), 
	FOREIGN KEY(lesson) REFERENCES hive_lessons (number) ON DELETE CASCADE, 
	FOREIGN KEY(mistake) REFERENCES hive_lessons (number) ON DELETE CASCADE
);
INSERT INTO hive_votes VALUES(2,'laptop','worked',NULL,NULL,0,'2027-01-02T17:57:30.046231+00:00');
INSERT INTO hive_votes VALUES(3,'laptop','wrong','It moved.',NULL,1,'2027-01-02T17:57:30.075719+00:00');
INSERT INTO hive_votes VALUES(6,'laptop','wrong',NULL,7,0,'2027-01-02T17:57:30.131215+00:00');
CREATE TABLE hive_origins (
	lesson INTEGER NOT NULL, 
	folder TEXT NOT NULL, 
	path TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	retired BOOLEAN NOT NULL, 
	PRIMARY KEY (lesson), 
	FOREIGN KEY(lesson) REFERENCES hive_lessons (number) ON DELETE CASCADE
);
INSERT INTO hive_origins VALUES(12,'/tmp/runbooks','kafka.md','733a57d2bb592e222c423cd8',0);
INSERT INTO hive_origins VALUES(13,'/tmp/runbooks','old.md','d14a661f6c46588b40061fc2',1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('hive_changes',33);
INSERT INTO sqlite_sequence VALUES('hive_lessons',16);
CREATE INDEX hive_lessons_for_lists ON hive_lessons (team, created_at, number, status, unapproved, type, author, updated_at, corroboration_count, contradiction_count, times_retrieved, title);
CREATE INDEX hive_lessons_by_change ON hive_lessons (team, change, number, status, wording);
CREATE INDEX hive_lessons_by_original ON hive_lessons (team, edits_id);
CREATE UNIQUE INDEX hive_lessons_by_id ON hive_lessons (team, id);
CREATE INDEX hive_lessons_by_wording ON hive_lessons (team, wording);
CREATE INDEX hive_lessons_by_predecessor ON hive_lessons (team, supersedes_id);
CREATE INDEX hive_changes_by_team ON hive_changes (team, number);
CREATE INDEX hive_changes_by_subject ON hive_changes (team, subject, number);
CREATE INDEX ix_hive_unanswered_last_searched_at ON hive_unanswered (last_searched_at);
CREATE INDEX ix_hive_receipts_created_at ON hive_receipts (created_at);
CREATE INDEX ix_hive_votes_mistake ON hive_votes (mistake);
COMMIT;
