package markup

// These serve the tests that use a platform's dialect, and so cannot be in this package.
const MaxMarks = maxMarks

var CommonMark, TrimBreaks = commonMark, trimBreaks
