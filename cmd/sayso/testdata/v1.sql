-- The rows that version 1 stored for one terminal chat, with a card still waiting. Never edit this file.
INSERT INTO chats VALUES ('terminal:local', 0, '{"at":{"platform":"terminal","chat":"local","private":true},"conversation":"ION5N7HZ4SQ3UI3LCPQR","began":"2026-12-25T07:47:14.167195681Z","reasoning":"high","persona":"Be formal.","zone":"Asia/Tokyo","grants":[{"scope":"files","name":"write_file"}],"run":{"id":"7CAIROFRRQCJXH6KED4F","by":{"id":"local"},"started":"2026-12-25T07:47:14.404076338Z","begun":true,"usage":{"calls":1,"input_tokens":1412,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01442}},"card":{"id":"YMPIXALHQLTN3A7WD44L","conversation":"ION5N7HZ4SQ3UI3LCPQR","seq":30,"call":"c7","asked":"2026-12-25T07:47:14.418511631Z","expires":"2126-12-01T07:47:14.418511631Z","text":"**Run** `echo x \u003e\u003e count`","headline":"Run echo x \u003e\u003e count"}}');
INSERT INTO inbox VALUES (1, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-1', 'terminal:local', 1798184834163, NULL);
INSERT INTO inbox VALUES (2, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-3', 'terminal:local', 1798184834182, NULL);
INSERT INTO inbox VALUES (3, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-5', 'terminal:local', 1798184834218, NULL);
INSERT INTO inbox VALUES (4, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-7', 'terminal:local', 1798184834239, NULL);
INSERT INTO inbox VALUES (5, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-10', 'terminal:local', 1798184834278, NULL);
INSERT INTO inbox VALUES (6, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-12', 'terminal:local', 1798184834324, NULL);
INSERT INTO inbox VALUES (7, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-14', 'terminal:local', 1798184834356, NULL);
INSERT INTO inbox VALUES (8, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-16', 'terminal:local', 1798184834370, NULL);
INSERT INTO inbox VALUES (9, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-18', 'terminal:local', 1798184834391, NULL);
INSERT INTO inbox VALUES (10, 'terminal', '64KLOITOGVLNNHJ7SGLXNDLEGW-21', 'terminal:local', 1798184834402, NULL);
INSERT INTO journal VALUES (1, 'ION5N7HZ4SQ3UI3LCPQR', 1, 'terminal:local', 1798184834242, 'user', '{"kind":"user","text":"save_memory {\"text\":\"Likes rhubarb\"}"}');
INSERT INTO journal VALUES (2, 'ION5N7HZ4SQ3UI3LCPQR', 2, 'terminal:local', 1798184834251, 'assistant', '{"kind":"assistant","reply":{"model":"openai/m","iteration":1,"calls":[{"id":"c2","name":"save_memory","arguments":"{\"text\":\"Likes rhubarb\"}"}]}}');
INSERT INTO journal VALUES (3, 'ION5N7HZ4SQ3UI3LCPQR', 3, 'terminal:local', 1798184834255, 'started', '{"kind":"started","text":"Remember Likes rhubarb","call":"c2"}');
INSERT INTO journal VALUES (4, 'ION5N7HZ4SQ3UI3LCPQR', 4, 'terminal:local', 1798184834256, 'finished', '{"kind":"finished","text":"Saved.","call":"c2","result":{"tool":"save_memory","size":6,"mutated":true,"unlocked":["save_memory"]}}');
INSERT INTO journal VALUES (5, 'ION5N7HZ4SQ3UI3LCPQR', 5, 'terminal:local', 1798184834267, 'assistant', '{"kind":"assistant","text":"Done: Saved.","reply":{"model":"openai/m","iteration":2}}');
INSERT INTO journal VALUES (6, 'ION5N7HZ4SQ3UI3LCPQR', 6, 'terminal:local', 1798184834267, 'ended', '{"kind":"ended","outcome":"answered"}');
INSERT INTO journal VALUES (7, 'ION5N7HZ4SQ3UI3LCPQR', 7, 'terminal:local', 1798184834283, 'user', '{"kind":"user","text":"set_reminder {\"text\":\"water the plants\",\"cron\":\"0 8 29 2 *\"}"}');
INSERT INTO journal VALUES (8, 'ION5N7HZ4SQ3UI3LCPQR', 8, 'terminal:local', 1798184834288, 'assistant', '{"kind":"assistant","reply":{"model":"openai/m","iteration":1,"calls":[{"id":"c6","name":"set_reminder","arguments":"{\"text\":\"water the plants\",\"cron\":\"0 8 29 2 *\"}"}]}}');
INSERT INTO journal VALUES (9, 'ION5N7HZ4SQ3UI3LCPQR', 9, 'terminal:local', 1798184834292, 'started', '{"kind":"started","text":"Set a reminder 0 8 29 2 *","call":"c6"}');
INSERT INTO journal VALUES (10, 'ION5N7HZ4SQ3UI3LCPQR', 10, 'terminal:local', 1798184834295, 'finished', '{"kind":"finished","text":"Set for Tue 29 Feb 2028 08:00 JST. Repeats at 08:00, on day 29 of the month, in month 2. Its id is LOAGNZEZX5UHL3XOBHJD.","call":"c6","result":{"tool":"set_reminder","size":120,"mutated":true,"unlocked":["set_reminder"]}}');
INSERT INTO journal VALUES (11, 'ION5N7HZ4SQ3UI3LCPQR', 11, 'terminal:local', 1798184834300, 'assistant', '{"kind":"assistant","text":"Done: Set for Tue 29 Feb 2028 08:00 JST. Repeats at 08:00, on day 29 of the month, in month 2. Its id is LOAGNZEZX5UHL3XOBHJD.","reply":{"model":"openai/m","iteration":2}}');
INSERT INTO journal VALUES (12, 'ION5N7HZ4SQ3UI3LCPQR', 12, 'terminal:local', 1798184834300, 'ended', '{"kind":"ended","outcome":"answered"}');
INSERT INTO journal VALUES (13, 'ION5N7HZ4SQ3UI3LCPQR', 13, 'terminal:local', 1798184834330, 'user', '{"kind":"user","text":"read_file {\"path\":\"big.txt\"}"}');
INSERT INTO journal VALUES (14, 'ION5N7HZ4SQ3UI3LCPQR', 14, 'terminal:local', 1798184834334, 'assistant', '{"kind":"assistant","reply":{"model":"openai/m","iteration":1,"calls":[{"id":"c10","name":"read_file","arguments":"{\"path\":\"big.txt\"}"}]}}');
INSERT INTO journal VALUES (15, 'ION5N7HZ4SQ3UI3LCPQR', 15, 'terminal:local', 1798184834338, 'finished', '{"kind":"finished","call":"c10","result":{"tool":"read_file","size":2070,"saved":true}}');
INSERT INTO journal VALUES (16, 'ION5N7HZ4SQ3UI3LCPQR', 16, 'terminal:local', 1798184834340, 'assistant', '{"kind":"assistant","text":"Done: big line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbig line\nbi","reply":{"model":"openai/m","iteration":2}}');
INSERT INTO journal VALUES (17, 'ION5N7HZ4SQ3UI3LCPQR', 17, 'terminal:local', 1798184834340, 'ended', '{"kind":"ended","outcome":"answered"}');
INSERT INTO journal VALUES (18, 'ION5N7HZ4SQ3UI3LCPQR', 18, 'terminal:local', 1798184834358, 'user', '{"kind":"user","text":"write_file {\"path\":\"note.txt\",\"content\":\"second\\n\"}"}');
INSERT INTO journal VALUES (19, 'ION5N7HZ4SQ3UI3LCPQR', 19, 'terminal:local', 1798184834359, 'assistant', '{"kind":"assistant","reply":{"model":"openai/m","iteration":1,"calls":[{"id":"c14","name":"write_file","arguments":"{\"path\":\"note.txt\",\"content\":\"second\\n\"}"}]}}');
INSERT INTO journal VALUES (20, 'ION5N7HZ4SQ3UI3LCPQR', 20, 'terminal:local', 1798184834362, 'proposed', '{"kind":"proposed","call":"c14","proposal":{"request":{"tool":"write_file","tier":"high-risk","action":"Overwrite","target":"note.txt","detail":"--- note.txt\n+++ note.txt\n@@ -1 +1 @@\n-first\n+second\n","syntax":"diff","needs":[{"scope":"files","name":"write_file"}]},"fingerprint":"309894d874069648dca90975202b84fe892c039903d43f81e60f915ecf0cc93d"}}');
INSERT INTO journal VALUES (21, 'ION5N7HZ4SQ3UI3LCPQR', 21, 'terminal:local', 1798184834371, 'decided', '{"kind":"decided","call":"c14","decision":{"approved":true,"by":"local (local)"}}');
INSERT INTO journal VALUES (22, 'ION5N7HZ4SQ3UI3LCPQR', 22, 'terminal:local', 1798184834373, 'started', '{"kind":"started","text":"Overwrite note.txt","call":"c14"}');
INSERT INTO journal VALUES (23, 'ION5N7HZ4SQ3UI3LCPQR', 23, 'terminal:local', 1798184834375, 'finished', '{"kind":"finished","text":"Wrote note.txt (7 B).","call":"c14","result":{"tool":"write_file","size":21,"mutated":true}}');
INSERT INTO journal VALUES (24, 'ION5N7HZ4SQ3UI3LCPQR', 24, 'terminal:local', 1798184834377, 'assistant', '{"kind":"assistant","text":"Done: Wrote note.txt (7 B).","reply":{"model":"openai/m","iteration":2}}');
INSERT INTO journal VALUES (25, 'ION5N7HZ4SQ3UI3LCPQR', 25, 'terminal:local', 1798184834377, 'ended', '{"kind":"ended","outcome":"answered"}');
INSERT INTO journal VALUES (26, 'ION5N7HZ4SQ3UI3LCPQR', 26, 'terminal:local', 1798184834396, 'summary', '{"kind":"summary","text":"Done: user: save_memory {\"text\":\"Likes rhubarb\"}\n\nassistant calls save_memory: {\"text\":\"Likes rhubarb\"}\n\ntool save_memory: Saved.\n\nassistant: Done: Saved.\n\nuser: set_reminder {\"text\":\"water the plants\",\"cro","memo":{"through":17}}');
INSERT INTO journal VALUES (27, 'ION5N7HZ4SQ3UI3LCPQR', 27, 'terminal:local', 1798184834397, 'ended', '{"kind":"ended","outcome":"answered"}');
INSERT INTO journal VALUES (28, 'ION5N7HZ4SQ3UI3LCPQR', 28, 'terminal:local', 1798184834405, 'user', '{"kind":"user","text":"execute_command {\"command\":\"echo x \u003e\u003e count\"}"}');
INSERT INTO journal VALUES (29, 'ION5N7HZ4SQ3UI3LCPQR', 29, 'terminal:local', 1798184834411, 'assistant', '{"kind":"assistant","reply":{"model":"openai/m","iteration":1,"calls":[{"id":"c7","name":"execute_command","arguments":"{\"command\":\"echo x \u003e\u003e count\"}"}]}}');
INSERT INTO journal VALUES (30, 'ION5N7HZ4SQ3UI3LCPQR', 30, 'terminal:local', 1798184834418, 'proposed', '{"kind":"proposed","call":"c7","proposal":{"request":{"tool":"execute_command","tier":"high-risk","action":"Run","detail":"echo x \u003e\u003e count","syntax":"sh"},"fingerprint":"af20a87f3b13a6c382f9bc1b69b4d3774378d553cc72a441387e21769b512ca8"}}');
INSERT INTO blobs VALUES ('ION5N7HZ4SQ3UI3LCPQR', '15', 1798184834336, CAST('big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
big line
' AS BLOB));
INSERT INTO alarms VALUES ('LOAGNZEZX5UHL3XOBHJD', 'terminal', 'terminal:local', 1835391600000, '{"id":"LOAGNZEZX5UHL3XOBHJD","chat":"terminal:local","at":{"platform":"terminal","chat":"local","private":true},"by":{"id":"local"},"due":"2028-02-29T08:00:00+09:00","text":"water the plants","cron":"0 8 29 2 *","zone":"Asia/Tokyo"}');
INSERT INTO alarms VALUES ('YMPIXALHQLTN3A7WD44L', 'terminal', 'terminal:local', 4951784834418, '{"id":"YMPIXALHQLTN3A7WD44L","chat":"terminal:local","at":{"platform":"terminal","chat":"local","private":true},"by":{"id":""},"due":"2126-12-01T07:47:14.418511631Z","expiry":true}');
INSERT INTO usage VALUES (1, 1798184834243, 'FS526QCT55NQO5UNZS4A', 'terminal:local', 0.01258, '{"time":"2026-12-25T07:47:14.243401408Z","model":"openai/m","purpose":"agent","input_tokens":1228,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01258}');
INSERT INTO usage VALUES (2, 1798184834259, 'FS526QCT55NQO5UNZS4A', 'terminal:local', 0.01392, '{"time":"2026-12-25T07:47:14.25994741Z","model":"openai/m","purpose":"agent","input_tokens":1362,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01392}');
INSERT INTO usage VALUES (3, 1798184834286, 'GWNL2DES3I3NRR4XS42N', 'terminal:local', 0.01347, '{"time":"2026-12-25T07:47:14.286745334Z","model":"openai/m","purpose":"agent","input_tokens":1317,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01347}');
INSERT INTO usage VALUES (4, 1798184834296, 'GWNL2DES3I3NRR4XS42N', 'terminal:local', 0.01573, '{"time":"2026-12-25T07:47:14.296358918Z","model":"openai/m","purpose":"agent","input_tokens":1543,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01573}');
INSERT INTO usage VALUES (5, 1798184834332, '6L52EEV7SF4P7ZC6WO6V', 'terminal:local', 0.01491, '{"time":"2026-12-25T07:47:14.332426155Z","model":"openai/m","purpose":"agent","input_tokens":1461,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01491}');
INSERT INTO usage VALUES (6, 1798184834339, '6L52EEV7SF4P7ZC6WO6V', 'terminal:local', 0.02116, '{"time":"2026-12-25T07:47:14.339460364Z","model":"openai/m","purpose":"agent","input_tokens":2086,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.02116}');
INSERT INTO usage VALUES (7, 1798184834358, 'TAHHTJYNM7Y36FYXRWSI', 'terminal:local', 0.02204, '{"time":"2026-12-25T07:47:14.358502537Z","model":"openai/m","purpose":"agent","input_tokens":2174,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.02204}');
INSERT INTO usage VALUES (8, 1798184834376, 'TAHHTJYNM7Y36FYXRWSI', 'terminal:local', 0.01704, '{"time":"2026-12-25T07:47:14.376441028Z","model":"openai/m","purpose":"agent","input_tokens":1674,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01704}');
INSERT INTO usage VALUES (9, 1798184834394, 'TVSHIYJUGC6DLOCE7BHH', 'terminal:local', 0.00437, '{"time":"2026-12-25T07:47:14.394047967Z","model":"openai/m","purpose":"summary","input_tokens":407,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.00437}');
INSERT INTO usage VALUES (10, 1798184834405, '7CAIROFRRQCJXH6KED4F', 'terminal:local', 0.01442, '{"time":"2026-12-25T07:47:14.405446906Z","model":"openai/m","purpose":"agent","input_tokens":1412,"cache_read_tokens":0,"cache_write_tokens":0,"output_tokens":10,"reasoning_tokens":0,"cost_usd":0.01442}');
INSERT INTO audit VALUES (1, 'terminal:local', 1798184834255, 'Remember Likes rhubarb', 'allowed by policy low-risk');
INSERT INTO audit VALUES (2, 'terminal:local', 1798184834292, 'Set a reminder 0 8 29 2 *', 'allowed by policy low-risk');
INSERT INTO audit VALUES (3, 'terminal:local', 1798184834373, 'Overwrite note.txt', 'approved by local (local)');
INSERT INTO undo VALUES (1, 'terminal:local', 1798184834375, CAST('{"version":1,"name":"note.txt","before":"95e8f07d2b9d94789fdfa80d95ff6c3cc7aa58fe323ecba784674acc789a1dd2","after":"486f5f7cfc9922cb65886c46ef6733f35ec20bab9f8afae43113f89f1abd7d9c","entries":[{"mode":384,"data":"Zmlyc3QK"}]}' AS BLOB));
INSERT INTO notes VALUES (1, 'terminal:local', 1798184834256, 'Likes rhubarb');
INSERT INTO vals VALUES ('tag', 'YMPIXALHQLTN3A7WD44L', '64KLOITOGVLNNHJ7SGLXNDLEGW-22');
