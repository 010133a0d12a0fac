PRAGMA application_id = 1768779884;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "replies" (
   "key" TEXT PRIMARY KEY,
   "backend" TEXT,
   "endpoint" TEXT,
   "request" TEXT,
   "content_type" TEXT,
   "stored" TEXT,
   "digest" TEXT,
   "body" BLOB
);
INSERT INTO "replies" VALUES('3502176866686640ab84ecd925003e8c58f0e528d5d0fe9e51a30ab8356eee7a','searxng','http://127.0.0.1/search','1','application/json','2026-01-01T00:00:00+00:00','72083e2e284079c7bf28360601723fbd6af6d64a99db713bb916cc5da848835a',X'789CAB562A4A2D2ECD292956B252888EAD05002C700561');
COMMIT;
