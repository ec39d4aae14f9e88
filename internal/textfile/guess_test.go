package textfile

import (
	"errors"
	"strings"
	"testing"
)

func stored(t *testing.T, name, text string) []byte {
	t.Helper()
	e, _ := Lookup(name)
	data, err := e.Encode(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOldEncodingsAreGuessed(t *testing.T) {
	for name, text := range map[string]string{
		"Windows-1252": "Datum;Betrag;Text\n01.02.2026;12,50 €;Bäckerei Müller\n02.02.2026;7,00 €;Straßenbahn\n",
		"Windows-1251": "Товар;Цена\nХлеб;45\nМолоко;89\n",
		"Windows-1250": "imię;miasto\nŁukasz;Łódź\nMałgorzata;Kraków\nŚwiątek;Gdańsk\n",
		"gb18030":      "姓名,城市\n张三,北京\n李四,上海\n我们的产品,中国\n",
		"shift_jis":    "名前,都市\n田中さん,東京です\nこれはテストです,大阪\n",
	} {
		got, e, err := Detect(stored(t, name, text))
		if got != text || err != nil || !e.Assumed() || e.Unknown() || e.String() != name {
			t.Errorf("%s was read as %s: %q, %v", name, e, got, err)
		}
	}
}

func TestATieIsAlwaysSettledAlike(t *testing.T) {
	data := stored(t, "windows-1252", "navn;by\nSøren;Århus\nBjørn;Tromsø\n") // ISO-8859-9 scores the same.
	for range 500 {
		if name := guess(data); name != "windows-1252" {
			t.Fatalf("got %q", name)
		}
	}
}

func TestTooLittleToGoByIsSaid(t *testing.T) {
	for _, data := range []string{"caf\xe9", "caf\xe9 \x80", "\x81\x42"} {
		text, e, err := Detect([]byte(data))
		if text != data || !e.Unknown() || err != nil {
			t.Errorf("%q gave %q as %s, %v", data, text, e, err)
		}
		if _, err := e.Encode(strings.ToValidUTF8(text, "\uFFFD")); !errors.Is(err, ErrGuessed) {
			t.Errorf("the marks for the stray bytes of %q were stored: %v", data, err)
		}
	}
}

func TestAWrongGuessDamagesNothing(t *testing.T) {
	data := stored(t, "windows-1252", "nombre,ciudad\nPeña,Logroño\nMuñoz,A Coruña\n") // It passes for ISO-8859-2.
	text, e, _ := Detect(data)
	if twice, err := e.Encode(text + "x" + text); string(twice) != string(data)+"x"+string(data) || err != nil {
		t.Errorf("got %q, %v", twice, err)
	}
	if _, err := e.Encode(text + "š"); !errors.Is(err, ErrGuessed) || !strings.Contains(err.Error(), e.String()) {
		t.Errorf("got %v", err)
	}
}

func TestDecodeNeverGuesses(t *testing.T) {
	for _, want := range []string{"café €", "nombre,ciudad\nPeña,Logroño\nMuñoz,A Coruña\n"} {
		if got, err := Decode(stored(t, "windows-1252", want)); got != want || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
