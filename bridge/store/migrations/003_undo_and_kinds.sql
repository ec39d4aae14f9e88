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

-- An arrival states its kind.
UPDATE inbox SET data = json_set(data, '$.kind', CASE
  WHEN data -> 'alarm' IS NOT NULL THEN 'alarm'
  WHEN data -> 'cancelled' IS NOT NULL THEN 'cancelled'
  WHEN data -> 'delivery' IS NOT NULL THEN 'delivery'
  WHEN data -> 'job_end' IS NOT NULL THEN 'job-end'
  WHEN data -> 'signed_in' IS NOT NULL THEN 'signed-in'
  ELSE 'person' END)
WHERE data IS NOT NULL;

-- Tags name only messages. What else was kept among them gets a scope of its own, and triggers get an index.
WITH moves (prefix, scope) AS (
  VALUES ('zone:', 'zone'), ('zone-asked:', 'zone-asked'), ('private:', 'private-chat'), ('topic:', 'card-topic'))
UPDATE vals SET scope = moves.scope, key = substr(key, length(prefix) + 1)
FROM moves WHERE vals.scope = 'tag' AND key GLOB prefix || '*';
DELETE FROM vals WHERE scope = 'tag' AND key GLOB 'trigger:*';
CREATE INDEX alarms_token ON alarms (data ->> 'token_sum');

-- The grant for a server's reading tools has a scope of its own.
UPDATE chats SET data = replace(data, '{"scope":"tool","name":"read-only tools of ', '{"scope":"reading","name":"');

-- A proposal itself says which buttons its card offers.
UPDATE journal SET data = json_set(data,
  '$.proposal.task', json(iif(data ->> '$.proposal.request.contained', 'true', 'false')),
  '$.proposal.always', json(replace(coalesce(data -> '$.proposal.request.needs', 'null'),
    '{"scope":"tool","name":"read-only tools of ', '{"scope":"reading","name":"')))
WHERE kind = 'proposed';
