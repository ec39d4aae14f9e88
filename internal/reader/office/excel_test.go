package office

import (
	"errors"
	"strings"
	"testing"
)

const excelRows = `<row><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c><c r="XFD1" s="1"/></row>
	<row><c s="1"><v>46085</v></c><c s="2"><v>0.125</v></c><c s="3"><v>-1234.5</v></c>
	<c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c></row>
	<row><c r="B9" t="inlineStr"><is><t>typed</t></is></c><c t="d"><v>2026-03-04T08:00:00</v></c>
	<c s="99"><v>0.30000000000000004</v></c></row>`

// excelFile is a workbook with these settings, whose first sheet has these rows.
func excelFile(settings, rows string) parts {
	return parts{
		"_rels/.rels": rels("officeDocument xl/workbook.xml"),
		"xl/workbook.xml": root(settings + `<sheets><sheet name="May" r:id="0"/>` +
			`<sheet name="Last" state="veryHidden" r:id="1"/><sheet name="Module1" r:id=""/></sheets>`),
		"xl/_rels/workbook.xml.rels": rels("worksheet sheets/1.xml", "worksheet /xl/sheets/2.xml",
			"sharedStrings sharedStrings.xml", "styles styles.xml"),
		"xl/sheets/1.xml": root("<sheetData>" + rows + "</sheetData>"),
		"xl/sheets/2.xml": root(`<row><c><v>7</v></c></row>`),
		"xl/sharedStrings.xml": root(`<si><t>Item_x000D_` + "\n" + `a_x005F_x0041_</t></si>` +
			`<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>`),
		"xl/styles.xml": root(`<numFmts><numFmt numFmtId="164" formatCode="#,##0.00\ [$€-407]"/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
			<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="10"/><xf numFmtId="164"/></cellXfs>`),
	}
}

func (p parts) holds(t *testing.T, wants ...string) {
	t.Helper()
	got, err := p.read()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%v: %q lacks %q", err, got, want)
		}
	}
}

func TestExcelShowsEverySheetAsFormatted(t *testing.T) {
	book := excelFile("", excelRows)
	book["xl/sheets/_rels/1.xml.rels"] = rels("comments ../comments1.xml")
	book["xl/comments1.xml"] = root(`<comment ref="C2"><text><r><t>Paid</t></r></text></comment>` +
		`<comment ref="C3"><text/></comment>`)
	book.gives(t, `Sheets: May (rows: 3, at line 3), Last (hidden) (rows: 1, at line 10)

## May
| Item <br>a_x0041_ |  | 東京 |
|---|---|---|
| 2026-03-04 | 12.50% | -1,234.50 € | TRUE | #N/A |
|  | typed | 2026-03-04 08:00:00 | 0.3 |
Comment on C2: Paid

## Last (hidden)
| 7 |
|---|`)
}

func TestExcelCountsDaysAsItsWorkbookSays(t *testing.T) {
	excelFile(`<workbookPr date1904="true"/>`, `<row><c s="1"><v>44623</v></c></row>`).holds(t, "| 2026-03-04 |")
}

func TestAFormulaStandsInForAMissingResult(t *testing.T) {
	const rows = `<row><c r="A1"><f t="shared" si="0">B1*2</f><v/></c><c><f t="shared" si="0"/></c>` +
		`<c t="str"><f>""</f><v/></c><c><f>1-1</f><v>0</v></c><c><f>1+1</f><v>2</v></c></row>`
	excelFile("", rows).holds(t, "| =B1*2 | =(filled from A1) |  | 0 | 2 |")
	// Such a file's zeros were never worked out.
	excelFile(`<calcPr fullCalcOnLoad="1"/>`, rows).holds(t, `| ="" | =1-1 | 2 |`)
}

func TestExcelAsOtherProgramsExportIt(t *testing.T) {
	book := excelFile("", `<row><c t="s"><v>0</v></c></row>`)
	delete(book, "xl/sharedStrings.xml")
	delete(book, "xl/styles.xml")
	book[`xl\SharedStrings.xml`] = `<?xml version="1.0" encoding="windows-1251"?>` +
		root("<si><t>\xd1\xf7\xe5\xf2</t></si>")
	book.holds(t, "| Счет |")
}

func TestALongSheetLeavesRoomForTheNext(t *testing.T) {
	// The broken end shows that rows past the limit are not even parsed.
	long := strings.Repeat(`<row><c t="str"><v>filler</v></c></row>`, 500) + "<row>"
	got, err := excelFile("", long).readUpTo(1000)
	for _, want := range []string{
		"May (rows: over 79,", "[Only the first 79 rows", "Last (hidden) (rows: 1, at line 86)",
	} {
		if !strings.Contains(got, want) {
			t.Fatalf("%v: %q lacks %q", err, got, want)
		}
	}
	if line := strings.Split(got, "\n")[86-1]; line != "## Last (hidden)" {
		t.Errorf("line 86 is %q", line)
	}
	if _, err := excelFile("", long).read(); !errors.Is(err, ErrDamaged) {
		t.Errorf("read to its end, it gave %v", err)
	}
}
