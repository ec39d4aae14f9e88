-- Times are Unix milliseconds. A data column holds JSON.

CREATE TABLE chats (
  key      TEXT PRIMARY KEY,
  runnable INTEGER NOT NULL,
  data     TEXT NOT NULL
);
CREATE INDEX chats_runnable ON chats (key) WHERE runnable;

-- A consumed row loses its data, and stays for a while to catch repeats.
CREATE TABLE inbox (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  platform TEXT NOT NULL,
  event    TEXT NOT NULL,
  chat     TEXT NOT NULL,
  time     INTEGER NOT NULL,
  data     TEXT,
  UNIQUE (platform, event)
);
CREATE INDEX inbox_pending ON inbox (chat, id) WHERE data IS NOT NULL;

CREATE TABLE journal (
  id           INTEGER PRIMARY KEY,
  conversation TEXT NOT NULL,
  seq          INTEGER NOT NULL,
  chat         TEXT NOT NULL,
  time         INTEGER NOT NULL,
  kind         TEXT NOT NULL,
  data         TEXT NOT NULL,
  UNIQUE (conversation, seq)
);
CREATE INDEX journal_summaries ON journal (conversation, seq) WHERE kind = 'summary';

-- What users and the agent said, under the journal's id. Chat is hexadecimal, to make one token.
CREATE VIRTUAL TABLE history USING fts5 (chat, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
CREATE TABLE indexed (through INTEGER NOT NULL);
INSERT INTO indexed VALUES (0);

-- Large results and pictures.
CREATE TABLE blobs (
  conversation TEXT NOT NULL,
  name         TEXT NOT NULL,
  time         INTEGER NOT NULL,
  data         BLOB NOT NULL,
  UNIQUE (conversation, name)
);

CREATE TABLE outbox (
  id   INTEGER PRIMARY KEY,
  lane TEXT NOT NULL,
  tag  TEXT NOT NULL,
  data TEXT NOT NULL,
  file BLOB
);
CREATE INDEX outbox_lanes ON outbox (lane, id);

CREATE TABLE alarms (
  id       TEXT PRIMARY KEY,
  platform TEXT NOT NULL,
  chat     TEXT NOT NULL,
  due      INTEGER NOT NULL,
  data     TEXT NOT NULL
);
CREATE INDEX alarms_due ON alarms (platform, due);
CREATE INDEX alarms_chat ON alarms (chat);

CREATE TABLE usage (
  id   INTEGER PRIMARY KEY,
  time INTEGER NOT NULL,
  run  TEXT NOT NULL,
  chat TEXT NOT NULL,
  cost REAL,
  data TEXT NOT NULL
);
CREATE INDEX usage_time ON usage (time, cost);

CREATE TABLE audit (
  id      INTEGER PRIMARY KEY,
  chat    TEXT NOT NULL,
  time    INTEGER NOT NULL,
  what    TEXT NOT NULL,
  verdict TEXT NOT NULL
);
CREATE INDEX audit_chat ON audit (chat, id);

CREATE TABLE undo (
  id     INTEGER PRIMARY KEY AUTOINCREMENT,
  chat   TEXT NOT NULL,
  time   INTEGER NOT NULL,
  record BLOB NOT NULL
);
CREATE INDEX undo_chat ON undo (chat, id);

CREATE TABLE notes (
  id   INTEGER PRIMARY KEY AUTOINCREMENT,
  user TEXT NOT NULL,
  time INTEGER NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX notes_user ON notes (user, id);

-- Paired owners, the ids of messages that will be edited, and each platform's own values.
CREATE TABLE vals (
  scope TEXT NOT NULL,
  key   TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (scope, key)
) WITHOUT ROWID;
