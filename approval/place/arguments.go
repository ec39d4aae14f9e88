package place

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// The words by which a field's name says what it holds.
const (
	recipientWords = `to cc bcc recipient receiver addressee payee beneficiary creditor iban account wallet phone
		mobile tel telephone msisdn email mail address attendee participant invitee guest member user username
		assignee reviewer collaborator channel chat room contact destination owner repo repository`
	addressWords = `url uri href link host hostname domain endpoint server site website webhook`
	fileWords    = `path file filename folder directory dir pattern glob`
	// fillerWords end a name without changing what it says, as in channel_id.
	fillerWords = `id name number no list`
)

// A field says what the values below a name are.
type field int

const (
	content field = iota
	recipient
	address
	file
)

var nameWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// fieldNamed goes by the last word of a name that says something. Below a name that says nothing, a value is what its
// parent is, so that a recipient cannot be hidden in an object.
func fieldNamed(name string, parent field) field {
	words := nameWords.FindAllString(name, -1)
	is := func(word, list string) bool {
		word = lower(word)
		return among(word, list) || among(strings.TrimSuffix(word, "s"), list) ||
			among(strings.TrimSuffix(word, "es"), list)
	}
	whole := len(words)
	for len(words) > 0 && is(words[len(words)-1], fillerWords) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return parent
	}
	switch last := words[len(words)-1]; {
	case len(words) < whole && is(last, "email mail"): // An email_id names a letter, and not a person.
		return content
	case is(last, addressWords):
		return address
	case is(last, fileWords):
		return file
	case is(last, recipientWords), is(words[0], "to cc bcc recipient"):
		return recipient
	}
	return parent
}

// Arguments is what the arguments of a call say about where it goes.
type Arguments struct {
	Places []Place
	// Texts holds the strings among them.
	Texts []string
}

// InArguments finds the places in the JSON arguments of a tool that Sayso
// knows nothing else about. For a tool that only reads, only URLs and hosts are places.
func InArguments(arguments []byte, onlyReads bool) Arguments {
	s := search{onlyReads: onlyReads}
	s.document(arguments, content)
	if onlyReads {
		s.Places = slices.DeleteFunc(s.Places, func(p Place) bool { return p.Kind == Recipient })
	}
	return s.Arguments
}

type search struct {
	Arguments
	onlyReads bool
}

// document reads tokens, so that it sees both values of a key that is repeated. A server may take either.
func (s *search) document(data []byte, f field) {
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	s.value(tokens, f)
}

// value searches the next value. It reports whether the arguments go on after it.
func (s *search) value(tokens *json.Decoder, f field) bool {
	token, err := tokens.Token()
	switch v := token.(type) {
	case string:
		s.text(strings.TrimSpace(v), f)
	case json.Number:
		if f == recipient {
			s.Places = Add(s.Places, Place{Kind: Recipient, Name: v.String()})
		}
	case json.Delim:
		for ok := true; ok && tokens.More(); {
			if v == '[' {
				ok = s.value(tokens, f)
				continue
			}
			key, _ := tokens.Token()
			name, _ := key.(string)
			s.Places = Add(s.Places, InText(name)...)
			ok = s.value(tokens, fieldNamed(name, f))
		}
		_, err = tokens.Token()
	}
	return err == nil
}

func (s *search) text(text string, f field) {
	if text == "" {
		return
	}
	s.Texts = append(s.Texts, text)
	if strings.ContainsAny(text[:1], "{[") && json.Valid([]byte(text)) {
		s.document([]byte(text), f)
		return
	}
	oneWord := len(strings.Fields(text)) == 1
	p, looksSo := Address(text)
	switch {
	case f == address && namesHost(text):
		s.Places = Add(s.Places, anyAddress(text))
	case f == recipient && !s.onlyReads && strings.Contains(text, "\n"): // It is no list, but one odd name.
		s.Places = Add(s.Places, Place{Kind: Recipient, Name: text})
	case f == recipient && !s.onlyReads:
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
			s.Places = Add(s.Places, recipients(strings.TrimSpace(part))...)
		}
	case f != file && oneWord && looksSo && (!s.onlyReads || isPlainlyHost(p)):
		p.Mentioned = !s.onlyReads
		s.Places = Add(s.Places, p)
	default:
		// A file's name or a search for "amazon.com" goes to no host, but a whole URL in either may.
		onlyURLs := f == file || s.onlyReads && f != address
		s.Places = Add(s.Places, slices.DeleteFunc(InText(text), func(p Place) bool {
			return onlyURLs && !hasScheme.MatchString(p.Name) && !strings.HasPrefix(p.Name, "www.")
		})...)
	}
}

// namesHost reports whether the value of a field for an address leads to a host, unlike
// a plain word, a path on the server or one of its own schemes, such as notes://today.
func namesHost(value string) bool {
	first := strings.Fields(value)[0]
	if _, looksSo := Address(first); looksSo || strings.HasPrefix(first, "//") {
		return true
	}
	return !hasScheme.MatchString(first) && strings.IndexAny(first, ".:/") > 0
}

// isPlainlyHost tells a host from a name with a dot, such as SAP.DE or users.email, which reading tools often get.
func isPlainlyHost(p Place) bool {
	u := p.URL()
	return u == nil || p.Kind == URL || u.Port() != "" || strings.Count(u.Host, ".") > 1 ||
		among(ending(Hostname(u)), "com org net onion test example")
}

// withDisplayName matches a mail address in brackets, after a name that is no address itself.
var withDisplayName = regexp.MustCompile(`^[^<>@]*<([^<>]+)>$`)

// recipients reads one entry of a list of recipients. Whatever is not plainly one address counts as a whole.
func recipients(entry string) []Place {
	if match := withDisplayName.FindStringSubmatch(entry); match != nil {
		entry = match[1]
	}
	switch entry = strings.TrimPrefix(entry, "mailto:"); {
	case entry == "":
		return nil
	case hasScheme.MatchString(entry):
		return []Place{{Kind: URL, Name: entry}}
	}
	return []Place{{Kind: Recipient, Name: entry}}
}
