-- A store as version 1 wrote it: one call that succeeded, one cut off in flight, and one denied. Never edit it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    run TEXT,
    origin TEXT NOT NULL,
    trust TEXT NOT NULL,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size_bytes INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    attached INTEGER NOT NULL,
    expires_at REAL
);
INSERT INTO "artifacts" VALUES('34d8aa7f-78c9-4799-b441-30761894b4cd','729ed69b72b6e71279ebfaa4ad1f41688aac8b809a3c1d63bdebaad046897136','r1','model_output','EXTERNAL_UNTRUSTED','generated-34d8aa7f-78c9-4799-b441-30761894b4cd.png','image/png',74,'aeccebd4224c7c76d6ad157a0ff392dc4363c5553585a6b457b607c1a11f231d',1,NULL);
CREATE TABLE invocations (
    id TEXT PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'approved', 'sent', 'finished')),
    outcome TEXT CHECK ((outcome IS NOT NULL) = (state = 'finished'))
);
INSERT INTO "invocations" VALUES('34d8aa7f-78c9-4799-b441-30761894b4cd','87223622a7526a8c8fbe6831cd6eaa0c8665d5d2f88565487717556d67e265f8','729ed69b72b6e71279ebfaa4ad1f41688aac8b809a3c1d63bdebaad046897136','image.generate','{"size": "1024x1024", "seed": 42, "prompt": "a fox"}','finished','{"status": "succeeded", "action": "image.generate", "invocation_id": "34d8aa7f-78c9-4799-b441-30761894b4cd", "result": {"artifact_id": "34d8aa7f-78c9-4799-b441-30761894b4cd", "sha256": "aeccebd4224c7c76d6ad157a0ff392dc4363c5553585a6b457b607c1a11f231d", "size_bytes": 74, "media_type": "image/png"}, "text": "{\"artifact_id\": \"34d8aa7f-78c9-4799-b441-30761894b4cd\", \"sha256\": \"aeccebd4224c7c76d6ad157a0ff392dc4363c5553585a6b457b607c1a11f231d\", \"size_bytes\": 74, \"media_type\": \"image/png\", \"attached_to_reply\": true}"}');
INSERT INTO "invocations" VALUES('d02c6c19-9e11-4a3c-a40d-b6a076c6c24d','77e7059f05a9d042deefc7e2182aaf9cf7948b4a3e8b18c8a8a81f0561852af4','729ed69b72b6e71279ebfaa4ad1f41688aac8b809a3c1d63bdebaad046897136','image.generate','{"size": "1024x1024", "seed": 42, "prompt": "a fox"}','sent',NULL);
INSERT INTO "invocations" VALUES('afc354e1-bfc0-4bb7-806c-e1903fd0d46b','573769c0f268526f9a6734719773baefff93ae78a0a0ea397ab4f310330d0d2f','729ed69b72b6e71279ebfaa4ad1f41688aac8b809a3c1d63bdebaad046897136','image.generate','{"size": "1024x1024", "seed": 42, "prompt": "a fox"}','finished','{"status": "denied", "action": "image.generate", "invocation_id": "afc354e1-bfc0-4bb7-806c-e1903fd0d46b", "reason_code": "approval.denied", "kind": "permission", "message": "Approval was denied. Nothing was sent.", "retryable": false, "remediation": "none"}');
CREATE TABLE rosters (
    conversation TEXT PRIMARY KEY,
    version TEXT NOT NULL
);
INSERT INTO "rosters" VALUES('729ed69b72b6e71279ebfaa4ad1f41688aac8b809a3c1d63bdebaad046897136','1.1.0');
INSERT INTO "rosters" VALUES('23cc8b21da38ec31445387af642da8501c6a3e7aa2e5e324cdaadfd4f4529cdb','1.0.0');
CREATE INDEX invocations_by_state ON invocations (conversation, state);
CREATE INDEX artifacts_by_conversation ON artifacts (conversation);
COMMIT;
