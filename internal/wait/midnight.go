package wait

import "time"

// LastMidnight is when today began by the server's clock. The daily cost cap
// counts from then, so whatever reports today's spending must do so too.
func LastMidnight() time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.Local)
}

// StartOfMonth is the first midnight of this month, by the server's clock.
func StartOfMonth() time.Time { return LastMidnight().AddDate(0, 0, 1-time.Now().Day()) }
