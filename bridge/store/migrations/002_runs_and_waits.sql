-- A chat's row gains its runs and waits when the chat is next read, in upgradeChat.

-- A post can now be withdrawn while it is being sent, so its id must never be
-- given to another. Its file now waits outside the database, under the name in spooled.
CREATE TABLE posts (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  lane    TEXT NOT NULL,
  tag     TEXT NOT NULL,
  data    TEXT NOT NULL,
  file    BLOB,
  spooled TEXT NOT NULL DEFAULT ''
);
INSERT INTO posts (id, lane, tag, data, file) SELECT id, lane, tag, data, file FROM outbox;
DROP TABLE outbox;
ALTER TABLE posts RENAME TO outbox;
CREATE INDEX outbox_lanes ON outbox (lane, id);

-- /undo takes back all records of a task. Each older record is a task of its own.
ALTER TABLE undo ADD COLUMN task TEXT NOT NULL DEFAULT '';
UPDATE undo SET task = 'record ' || id;
