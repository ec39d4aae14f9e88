package numfmt

// Excel shows its default dates as the viewer's country does. Year first cannot be misread.
const (
	defaultDate = "yyyy-mm-dd"
	defaultTime = "h:mm:ss"
)

// BuiltIn is the code of a format that workbooks name only by its number, or "".
// The currency formats come without a symbol, as that too depends on the viewer.
func BuiltIn(id int) string {
	switch id {
	case 1, 59:
		return "0"
	case 2, 60:
		return "0.00"
	case 3, 61:
		return "#,##0"
	case 4, 62:
		return "#,##0.00"
	case 5, 6, 37, 38, 41, 42:
		return "#,##0;(#,##0)"
	case 7, 8, 39, 40, 43, 44:
		return "#,##0.00;(#,##0.00)"
	case 9, 67:
		return "0%"
	case 10, 68:
		return "0.00%"
	case 11:
		return "0.00E+00"
	case 12, 69:
		return "# ?/?"
	case 13, 70:
		return "# ??/??"
	// Those from 27 on are East Asian and Thai.
	case 14, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81:
		return defaultDate
	case 15:
		return "d-mmm-yy"
	case 16:
		return "d-mmm"
	case 17:
		return "mmm-yy"
	case 18:
		return "h:mm AM/PM"
	case 19:
		return "h:mm:ss AM/PM"
	case 20, 32, 34, 75:
		return "h:mm"
	case 21, 33, 35, 76:
		return defaultTime
	case 22, 77:
		return defaultDate + " h:mm"
	case 45, 78:
		return "mm:ss"
	case 46, 79:
		return "[h]:mm:ss"
	case 47, 80:
		return "mm:ss.0"
	case 48:
		return "##0.0E+0"
	}
	return ""
}
