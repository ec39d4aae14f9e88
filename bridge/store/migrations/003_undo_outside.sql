-- What /undo needs is now kept outside the database. Nothing is added to this table any more. A
-- task's rows move to the new store when its turn comes, and are otherwise pruned as before.
ALTER TABLE undo RENAME TO released_undo;

-- A command that was cut off had only the checkpoint before it, in its journal. That becomes a record without an end.
INSERT INTO released_undo (chat, time, record, task)
SELECT started.chat, started.time,
  CAST(json_object('version', 2, 'before', substr(started.data ->> 'checkpoint', 1, 64)) AS BLOB),
  coalesce(run.value ->> 'parent', run.value ->> 'id')
FROM chats
JOIN json_each(json_insert(coalesce(chats.data -> 'others', '[]'), '$[#]', chats.data -> 'run')) AS run
JOIN journal AS started ON started.conversation = run.value ->> 'conversation'
  AND started.seq = (SELECT max(seq) FROM journal WHERE conversation = started.conversation)
WHERE started.kind = 'started' AND started.data ->> 'checkpoint' IS NOT NULL;
