package store

// volatileSize is the bytes past which a store in memory forgets. At twice that, its writes fail.
const volatileSize = 64 << 20

// evict makes room in a volatile store. It drops the older half of what no run needs:
// first large results and the like, and conversations only if that is not enough.
func (t *txn) evict(limit int) {
	const (
		// The root of a sub-agent's conversation is the first 20 characters of its name.
		idle = `substr(conversation, 1, 20) NOT IN (SELECT data ->> 'conversation' FROM chats
			WHERE data -> 'run' IS NOT NULL
			UNION SELECT value ->> 'conversation' FROM chats, json_each(data, '$.others'))`
		old = `SELECT conversation FROM journal WHERE ` + idle + ` GROUP BY conversation ORDER BY max(id)
			LIMIT (SELECT count(DISTINCT conversation) / 2 + 1 FROM journal)`
	)
	olderHalf := func(table, only string) string {
		return `DELETE FROM ` + table + ` WHERE ` + only + `
			AND rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM ` + table + `)`
	}
	for _, stage := range [][]string{
		{olderHalf("blobs", "1"), olderHalf("inbox", "data IS NULL"), olderHalf("audit", "1"),
			olderHalf("usage", "time < (unixepoch() - 2 * 86400) * 1000")},
		{`DELETE FROM history WHERE rowid IN (SELECT id FROM journal WHERE conversation IN (` + old + `))`,
			`DELETE FROM journal WHERE conversation IN (` + old + `)`,
			`UPDATE indexed SET through = min(through, (SELECT coalesce(max(id), 0) FROM journal))`},
	} {
		var pages int
		if t.err == nil {
			const used = `SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count`
			t.err = t.db.QueryRow(used).Scan(&pages)
		}
		if pages*pageSize <= limit {
			return
		}
		for _, statement := range stage {
			t.exec(statement)
		}
	}
}
