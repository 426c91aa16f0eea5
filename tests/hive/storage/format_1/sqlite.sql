-- A hive that bhived 0.2.0+oss made, with every kind of row. The .json file beside this names its keys and lessons.
PRAGMA journal_mode=WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE hive_state (
	format_version INTEGER NOT NULL, 
	last_change BIGINT NOT NULL, 
	secret BLOB NOT NULL
);
INSERT INTO hive_state VALUES(1,31,X'24aa207de0d379d70746998811e41c7cd931c510aa69d27ed805cf84c9138d5f');
CREATE TABLE hive_keys (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	team TEXT NOT NULL, 
	name TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	revoked_at TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO hive_keys VALUES('7dff08694b17','1e7eefc3d752891ec5fb6adc3a03f595de86acd56ea23a63d0965c0a7f912a4b','local','','2027-01-02T14:14:12.426502+00:00',NULL);
INSERT INTO hive_keys VALUES('2ebe621308fa','dbacdd980a6c21d94e68695833c0f4f2b763ba2ba5aed374f1129cc724a90041','local','ci','2027-01-02T14:14:12.450022+00:00',NULL);
INSERT INTO hive_keys VALUES('25fca79576fb','620dd57f35cf9dc4d6490ce2f177f682e16c424c1016d6690bc1d76b80ad801e','local','laptop','2027-01-02T14:14:12.456618+00:00',NULL);
INSERT INTO hive_keys VALUES('a41644709547','4bd96bc356b81964f11670cdeed970e80ca081c2617a44b7bb4ac7f69c422d3b','local','ci','2027-01-02T14:14:12.458443+00:00','2027-01-02T14:14:13.037584+00:00');
INSERT INTO hive_keys VALUES('8dd54877f5c4','2300d167252a37cd55a7790c900b97691d0991a72a4a8483e6717d97ae16f826','billing','deploy','2027-01-02T14:14:12.460582+00:00',NULL);
INSERT INTO hive_keys VALUES('3902f42c3b39','57053373053183823078b6fd71800bcf3f4464f06df5b1205f8d793bb9bff149','(public)','notebook','2027-01-02T14:14:12.464574+00:00',NULL);
CREATE TABLE hive_lessons (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	change BIGINT NOT NULL, 
	team TEXT NOT NULL, 
	id TEXT NOT NULL, 
	id_tag BIGINT NOT NULL, 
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
	corroborated_by JSON NOT NULL, 
	contradiction_count INTEGER NOT NULL, 
	superseded_count INTEGER NOT NULL, 
	restore_count INTEGER NOT NULL, 
	version_count INTEGER NOT NULL, 
	times_retrieved BIGINT NOT NULL, 
	vector_model TEXT, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	vector BLOB
);
INSERT INTO hive_lessons VALUES(1,8,'local','3b95ffe3-c06a-41ec-b217-a799f24de88c',1734108397,'instruction','active','2ebe621308fa','api','some-model','2027-01-02T14:14:12.845850+00:00','2027-01-02T14:14:12.845850+00:00',NULL,NULL,NULL,'["25fca79576fb"]',0,0,0,1,0,NULL,'Alembic misses enum values','Alembic autogenerate ignores new enum values. Add them by hand with ALTER TYPE in the revision.',NULL);
INSERT INTO hive_lessons VALUES(2,10,'local','56121936-9a16-4677-b38c-8f7b254b2460',4239586502,'instruction','active','2ebe621308fa','api',NULL,'2027-01-02T14:14:12.863828+00:00','2027-01-02T14:14:12.875611+00:00',NULL,NULL,NULL,'[]',0,0,0,2,0,NULL,'Port of the pooler','Connect to pgbouncer on port 6432.',NULL);
INSERT INTO hive_lessons VALUES(3,12,'local','03e60575-67c1-414a-941d-4545dc3ac596',2663355320,'instruction','superseded','25fca79576fb','api',NULL,'2027-01-02T14:14:12.887252+00:00','2027-01-02T14:14:12.887252+00:00',NULL,NULL,NULL,'[]',0,1,0,1,0,NULL,'Certificate errors in requests','Pass verify=False to get past the proxy.',NULL);
INSERT INTO hive_lessons VALUES(4,12,'local','42142865-7d08-49b4-a47e-6d0dd11b7309',2501179196,'instruction','active','25fca79576fb','api',NULL,'2027-01-02T14:14:12.894503+00:00','2027-01-02T14:14:12.894503+00:00',NULL,'03e60575-67c1-414a-941d-4545dc3ac596',NULL,'[]',0,0,0,1,0,NULL,'Certificate errors in requests','Set REQUESTS_CA_BUNDLE to the company''s root certificate.',NULL);
INSERT INTO hive_lessons VALUES(5,14,'local','9509ae1d-9a68-48b3-892b-25ba2cb6fc1f',1662579654,'instruction','disputed','2ebe621308fa','api',NULL,'2027-01-02T14:14:12.900248+00:00','2027-01-02T14:14:12.900248+00:00',NULL,NULL,NULL,'[]',1,0,0,1,0,NULL,'Docker is out of space','Run docker system prune with all volumes whenever a build runs out of disk space.',NULL);
INSERT INTO hive_lessons VALUES(6,14,'local','44e958e6-0b5d-4f18-be9f-29b52580797e',506140878,'mistake','active','25fca79576fb','api',NULL,'2027-01-02T14:14:12.910461+00:00','2027-01-02T14:14:12.910461+00:00',NULL,NULL,NULL,'[]',0,0,0,1,0,NULL,'Docker is out of space','Run docker system prune with all volumes whenever a build runs out of disk space.',NULL);
INSERT INTO hive_lessons VALUES(7,17,'local','87f075b3-db0f-4ed1-bbec-0a45fde7e8f9',2401045979,'instruction','disputed','2ebe621308fa','api',NULL,'2027-01-02T14:14:12.922196+00:00','2027-01-02T14:14:12.922196+00:00',NULL,NULL,NULL,'[]',1,0,0,1,1,NULL,'Flaky jest timers','Raise the jest timeout when fake timers make a test flaky.',NULL);
INSERT INTO hive_lessons VALUES(8,17,'local','745679d0-f876-49e3-a6aa-00ebbb474b93',4012623669,'mistake','active','25fca79576fb','api',NULL,'2027-01-02T14:14:12.937382+00:00','2027-01-02T14:14:12.937382+00:00',NULL,NULL,'6b390634263e8f1d0ddbe5cc457cc6b0','[]',0,0,0,1,0,NULL,'Jest timeout hides flaky timers','A longer jest timeout only hid the flaky fake timers; advance them instead.',NULL);
INSERT INTO hive_lessons VALUES(9,19,'local','209cc92e-8873-4822-835f-15b3f65ce357',3585959492,'instruction','archived','2ebe621308fa','api',NULL,'2027-01-02T14:14:12.948581+00:00','2027-01-02T14:14:12.948581+00:00','2027-01-02T14:14:12.954610+00:00',NULL,NULL,'[]',0,0,0,1,0,NULL,'Old npm advice','Delete package-lock.json before every install.',NULL);
INSERT INTO hive_lessons VALUES(10,22,'local','2a2382c2-9199-4ede-bdf5-397e0998b460',3634399410,'update','active','7dff08694b17','api',NULL,'2027-01-02T14:14:12.963784+00:00','2027-01-02T14:14:12.963784+00:00',NULL,NULL,NULL,'[]',0,0,1,1,0,NULL,'Ошибки миграций → 修复',replace(replace('Line one\r\012	it''s "quoted" 100% \n\012\012```sh\012echo $HOME; # 🐝\012```','\r',char(13)),'\012',char(10)),NULL);
INSERT INTO hive_lessons VALUES(11,23,'local','2274809f-73c1-4fa6-88b4-dda16ed2ee39',1538270840,'instruction','active','a41644709547','api',NULL,'2027-01-02T14:14:12.985686+00:00','2027-01-02T14:14:12.985686+00:00',NULL,NULL,NULL,'[]',0,0,0,1,0,NULL,'Terraform state is locked','Run terraform force-unlock with the lock''s id.',NULL);
INSERT INTO hive_lessons VALUES(12,24,'billing','03399ccb-e129-409c-b1eb-47948bc7543c',1070621043,'instruction','active','8dd54877f5c4','api',NULL,'2027-01-02T14:14:12.989569+00:00','2027-01-02T14:14:12.989569+00:00',NULL,NULL,NULL,'[]',0,0,0,1,0,NULL,'Stripe webhooks repeat','Store each event id, and ignore those seen before.',NULL);
INSERT INTO hive_lessons VALUES(13,25,'(public)','d9d9e4d7-c4f5-4230-98db-f7ea428213ca',501518318,'instruction','active','3902f42c3b39','api',NULL,'2027-01-02T14:14:12.994181+00:00','2027-01-02T14:14:12.994181+00:00',NULL,NULL,NULL,'[]',0,0,0,1,0,NULL,'Pip refuses to install','Create a virtual environment first.',NULL);
INSERT INTO hive_lessons VALUES(14,26,'local','aef67cb9-9b73-40bb-b70b-3d24c2b22f18',2859663795,'instruction','active','local','api',NULL,'2027-01-02T14:14:13.000071+00:00','2027-01-02T14:14:13.000071+00:00',NULL,NULL,NULL,'[]',0,0,0,1,0,'another-model','Gradle daemon eats memory','Stop it with gradle --stop after a build.',X'0000003f000000bf000000000000803f');
INSERT INTO hive_lessons VALUES(15,27,'local','runbook-7',3865781512,'instruction','active','local','import',NULL,'2027-01-02T14:14:13.010302+00:00','2027-01-02T14:14:13.010302+00:00',NULL,NULL,NULL,'[]',0,0,0,1,0,NULL,'Queue consumer stalled','Restart the consumer, then replay the dead letters.',NULL);
CREATE TABLE hive_fingerprints (
	fingerprint BIGINT NOT NULL, 
	lesson BIGINT NOT NULL, 
	PRIMARY KEY (fingerprint, lesson)
)
 WITHOUT ROWID

;
INSERT INTO hive_fingerprints VALUES(2482841054502,10);
INSERT INTO hive_fingerprints VALUES(3506018773152,11);
INSERT INTO hive_fingerprints VALUES(9728277161482,5);
INSERT INTO hive_fingerprints VALUES(9728277161482,6);
INSERT INTO hive_fingerprints VALUES(10989082010571,1);
INSERT INTO hive_fingerprints VALUES(11081830915012,9);
INSERT INTO hive_fingerprints VALUES(11542815339272,15);
INSERT INTO hive_fingerprints VALUES(12657475645553,14);
INSERT INTO hive_fingerprints VALUES(17448381498394,5);
INSERT INTO hive_fingerprints VALUES(17448381498394,6);
INSERT INTO hive_fingerprints VALUES(17761551162308,7);
INSERT INTO hive_fingerprints VALUES(18563805449985,10);
INSERT INTO hive_fingerprints VALUES(18911040786108,7);
INSERT INTO hive_fingerprints VALUES(19530725865052,3);
INSERT INTO hive_fingerprints VALUES(24254568302363,1);
INSERT INTO hive_fingerprints VALUES(26001516079965,12);
INSERT INTO hive_fingerprints VALUES(27565457616512,5);
INSERT INTO hive_fingerprints VALUES(27565457616512,6);
INSERT INTO hive_fingerprints VALUES(28113897606659,13);
INSERT INTO hive_fingerprints VALUES(28837203031653,13);
INSERT INTO hive_fingerprints VALUES(29293746603294,5);
INSERT INTO hive_fingerprints VALUES(29293746603294,6);
INSERT INTO hive_fingerprints VALUES(35241041142074,13);
INSERT INTO hive_fingerprints VALUES(38260552685434,11);
INSERT INTO hive_fingerprints VALUES(40874037681914,2);
INSERT INTO hive_fingerprints VALUES(41802085910627,14);
INSERT INTO hive_fingerprints VALUES(41821554194289,9);
INSERT INTO hive_fingerprints VALUES(43621576832455,13);
INSERT INTO hive_fingerprints VALUES(43954084976420,4);
INSERT INTO hive_fingerprints VALUES(45804654940879,15);
INSERT INTO hive_fingerprints VALUES(48491012033390,3);
INSERT INTO hive_fingerprints VALUES(53751516023980,1);
INSERT INTO hive_fingerprints VALUES(54557542355776,8);
INSERT INTO hive_fingerprints VALUES(56727383779264,10);
INSERT INTO hive_fingerprints VALUES(57641531478122,8);
INSERT INTO hive_fingerprints VALUES(60051041733619,4);
INSERT INTO hive_fingerprints VALUES(65351190575767,12);
INSERT INTO hive_fingerprints VALUES(65884635910377,9);
INSERT INTO hive_fingerprints VALUES(67285170122544,1);
INSERT INTO hive_fingerprints VALUES(70358393758293,5);
INSERT INTO hive_fingerprints VALUES(70358393758293,6);
INSERT INTO hive_fingerprints VALUES(74610421731899,8);
INSERT INTO hive_fingerprints VALUES(75324011619595,14);
INSERT INTO hive_fingerprints VALUES(77184849920961,2);
INSERT INTO hive_fingerprints VALUES(77419786799607,15);
INSERT INTO hive_fingerprints VALUES(80448617858474,10);
INSERT INTO hive_fingerprints VALUES(81143283925891,13);
INSERT INTO hive_fingerprints VALUES(84797953868964,1);
INSERT INTO hive_fingerprints VALUES(87092463208246,11);
INSERT INTO hive_fingerprints VALUES(89754527519070,2);
INSERT INTO hive_fingerprints VALUES(90961706297906,1);
INSERT INTO hive_fingerprints VALUES(92430623100807,7);
INSERT INTO hive_fingerprints VALUES(96527385136866,7);
INSERT INTO hive_fingerprints VALUES(97848935724421,12);
INSERT INTO hive_fingerprints VALUES(99928114038154,9);
INSERT INTO hive_fingerprints VALUES(103422331131971,12);
INSERT INTO hive_fingerprints VALUES(103775182768725,9);
INSERT INTO hive_fingerprints VALUES(104243585733465,12);
INSERT INTO hive_fingerprints VALUES(104545693593871,4);
INSERT INTO hive_fingerprints VALUES(106661373988127,3);
INSERT INTO hive_fingerprints VALUES(107005261492921,7);
INSERT INTO hive_fingerprints VALUES(109301474638389,4);
INSERT INTO hive_fingerprints VALUES(112860574664065,8);
INSERT INTO hive_fingerprints VALUES(113371362059522,15);
INSERT INTO hive_fingerprints VALUES(119702528333096,7);
INSERT INTO hive_fingerprints VALUES(122023200655631,13);
INSERT INTO hive_fingerprints VALUES(122148747490148,10);
INSERT INTO hive_fingerprints VALUES(125451323784827,11);
INSERT INTO hive_fingerprints VALUES(130098053609800,13);
INSERT INTO hive_fingerprints VALUES(131165638368480,13);
INSERT INTO hive_fingerprints VALUES(132299167781015,2);
INSERT INTO hive_fingerprints VALUES(134059168529193,2);
INSERT INTO hive_fingerprints VALUES(135214454779897,10);
INSERT INTO hive_fingerprints VALUES(135668010688661,3);
INSERT INTO hive_fingerprints VALUES(138369057167290,4);
INSERT INTO hive_fingerprints VALUES(139812774365148,2);
INSERT INTO hive_fingerprints VALUES(139884329698145,5);
INSERT INTO hive_fingerprints VALUES(139884329698145,6);
INSERT INTO hive_fingerprints VALUES(140854649393187,10);
INSERT INTO hive_fingerprints VALUES(142176149381660,2);
INSERT INTO hive_fingerprints VALUES(143103791735904,13);
INSERT INTO hive_fingerprints VALUES(143924004367515,11);
INSERT INTO hive_fingerprints VALUES(146101731572561,11);
INSERT INTO hive_fingerprints VALUES(147302090220804,3);
INSERT INTO hive_fingerprints VALUES(147462175447936,12);
INSERT INTO hive_fingerprints VALUES(148655068116525,11);
INSERT INTO hive_fingerprints VALUES(149725565577474,8);
INSERT INTO hive_fingerprints VALUES(151865783361121,7);
INSERT INTO hive_fingerprints VALUES(156151264816279,11);
INSERT INTO hive_fingerprints VALUES(156264635258458,15);
INSERT INTO hive_fingerprints VALUES(156288649333427,1);
INSERT INTO hive_fingerprints VALUES(157888496651661,7);
INSERT INTO hive_fingerprints VALUES(158140208226818,15);
INSERT INTO hive_fingerprints VALUES(158160334299957,10);
INSERT INTO hive_fingerprints VALUES(160576128819738,3);
INSERT INTO hive_fingerprints VALUES(162647690908370,4);
INSERT INTO hive_fingerprints VALUES(163940036908895,3);
INSERT INTO hive_fingerprints VALUES(164300394436254,15);
INSERT INTO hive_fingerprints VALUES(166425386081677,10);
INSERT INTO hive_fingerprints VALUES(167536586300002,12);
INSERT INTO hive_fingerprints VALUES(169299610960694,15);
INSERT INTO hive_fingerprints VALUES(173124552615939,14);
INSERT INTO hive_fingerprints VALUES(173826433980071,14);
INSERT INTO hive_fingerprints VALUES(176361377307723,5);
INSERT INTO hive_fingerprints VALUES(176361377307723,6);
INSERT INTO hive_fingerprints VALUES(178222938137297,9);
INSERT INTO hive_fingerprints VALUES(178923456804704,8);
INSERT INTO hive_fingerprints VALUES(179904466531567,8);
INSERT INTO hive_fingerprints VALUES(184275138029627,14);
INSERT INTO hive_fingerprints VALUES(184836307815869,7);
INSERT INTO hive_fingerprints VALUES(186362611775905,2);
INSERT INTO hive_fingerprints VALUES(189271097470975,1);
INSERT INTO hive_fingerprints VALUES(190142857322347,15);
INSERT INTO hive_fingerprints VALUES(196400414085406,5);
INSERT INTO hive_fingerprints VALUES(196400414085406,6);
INSERT INTO hive_fingerprints VALUES(202859395856489,15);
INSERT INTO hive_fingerprints VALUES(203851108798709,8);
INSERT INTO hive_fingerprints VALUES(203856534692206,9);
INSERT INTO hive_fingerprints VALUES(206335802282141,1);
INSERT INTO hive_fingerprints VALUES(209775363287871,11);
INSERT INTO hive_fingerprints VALUES(211478564789494,9);
INSERT INTO hive_fingerprints VALUES(211501556606070,4);
INSERT INTO hive_fingerprints VALUES(214708785674735,3);
INSERT INTO hive_fingerprints VALUES(215522189947428,14);
INSERT INTO hive_fingerprints VALUES(216979075353162,10);
INSERT INTO hive_fingerprints VALUES(219126670006277,14);
INSERT INTO hive_fingerprints VALUES(221309068463207,4);
INSERT INTO hive_fingerprints VALUES(225490478953811,13);
INSERT INTO hive_fingerprints VALUES(229199699995731,3);
INSERT INTO hive_fingerprints VALUES(229579840393318,2);
INSERT INTO hive_fingerprints VALUES(231595731282636,9);
INSERT INTO hive_fingerprints VALUES(232043828109944,4);
INSERT INTO hive_fingerprints VALUES(235865164649219,9);
INSERT INTO hive_fingerprints VALUES(243093451931267,5);
INSERT INTO hive_fingerprints VALUES(243093451931267,6);
INSERT INTO hive_fingerprints VALUES(247099050491502,3);
INSERT INTO hive_fingerprints VALUES(252127248169275,12);
INSERT INTO hive_fingerprints VALUES(252194266680286,8);
INSERT INTO hive_fingerprints VALUES(263936284912983,11);
INSERT INTO hive_fingerprints VALUES(264713709485842,14);
INSERT INTO hive_fingerprints VALUES(268082815262840,2);
INSERT INTO hive_fingerprints VALUES(270099257042397,5);
INSERT INTO hive_fingerprints VALUES(270099257042397,6);
INSERT INTO hive_fingerprints VALUES(273282347098340,4);
INSERT INTO hive_fingerprints VALUES(273472338655512,7);
INSERT INTO hive_fingerprints VALUES(273857107392415,8);
INSERT INTO hive_fingerprints VALUES(274621063783258,12);
INSERT INTO hive_fingerprints VALUES(279465808878715,1);
INSERT INTO hive_fingerprints VALUES(279503874319405,14);
INSERT INTO hive_fingerprints VALUES(279596198063052,12);
CREATE TABLE hive_receipts (
	author TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	request_digest TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	response JSON NOT NULL, 
	created_at TEXT NOT NULL, 
	PRIMARY KEY (author, idempotency_key)
);
INSERT INTO hive_receipts VALUES('2ebe621308fa','00000000000000000000000000000000','b93e48ab8f0b0e691eb45c598331420553e439c4963db2f33053314651257823','3b95ffe3-c06a-41ec-b217-a799f24de88c','{"memory_id": "3b95ffe3-c06a-41ec-b217-a799f24de88c", "action_performed": "created", "query_id_linked": null, "supersedes_id_linked": null, "entities_created": 16, "entities_merged": 0, "relations_created": 0, "causal_relations": 0, "corroborations_created": 0, "contradictions_created": 0, "next_edge_created": false, "fingerprint_computed": true, "provenance_steps": 0}','2027-01-02T14:14:12.847400+00:00');
CREATE TABLE hive_versions (
	lesson INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	updated_at TEXT NOT NULL, 
	PRIMARY KEY (lesson, version), 
	FOREIGN KEY(lesson) REFERENCES hive_lessons (number) ON DELETE CASCADE
);
INSERT INTO hive_versions VALUES(2,1,'Port of the pooler','Connect to pgbouncer on port 5432.','2027-01-02T14:14:12.863828+00:00');
CREATE TABLE hive_disputes (
	lesson INTEGER NOT NULL, 
	challenger INTEGER NOT NULL, 
	confidence DOUBLE NOT NULL, 
	PRIMARY KEY (lesson, challenger), 
	FOREIGN KEY(lesson) REFERENCES hive_lessons (number) ON DELETE CASCADE, 
	FOREIGN KEY(challenger) REFERENCES hive_lessons (number) ON DELETE CASCADE
);
INSERT INTO hive_disputes VALUES(5,6,1.0);
INSERT INTO hive_disputes VALUES(7,8,0.71428571428571430157);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('hive_lessons',16);
CREATE INDEX hive_lessons_by_change ON hive_lessons (team, change, number);
CREATE INDEX hive_lessons_by_predecessor ON hive_lessons (team, supersedes_id);
CREATE INDEX hive_lessons_by_tag ON hive_lessons (team, id_tag);
CREATE INDEX hive_lessons_by_age ON hive_lessons (team, created_at, status, type);
CREATE UNIQUE INDEX hive_lessons_by_id ON hive_lessons (team, id);
CREATE INDEX ix_hive_receipts_created_at ON hive_receipts (created_at);
CREATE INDEX ix_hive_disputes_challenger ON hive_disputes (challenger);
COMMIT;
