package setting

// A Place is a file or a folder that a setting names. One that the user names must exist. A backup takes it along.
type Place struct {
	// Path is the setting's field. It is absolute once the settings are loaded.
	Path *string
	// Entry is the place's name in the data folder, where it is unless the setting moves it, and in a backup.
	Entry string
	// What names the place in messages, as in "the skills folder".
	What     string
	IsFolder bool
	// The methods of Setting that set these say what they mean.
	Own, Instructions, NamesVariables bool
}

// File declares a variable that names a file, which is entry in the data folder by default.
func File(name string, field *string, entry, what string) Setting {
	s := Of(name, field, Text())
	s.Place = &Place{Path: field, Entry: entry, What: what}
	return s
}

// Folder declares a variable that names a folder, which is entry in the data folder by default.
func Folder(name string, field *string, entry, what string) Setting {
	s := File(name, field, entry, what)
	s.Place.IsFolder = true
	return s
}

// Own marks a File or Folder as one of Sayso's own, which the agent may neither read nor change.
func (s Setting) Own() Setting {
	s.Place.Own = true
	return s
}

// Instructions marks a File or Folder whose content steers the agent, which therefore may never write in it.
func (s Setting) Instructions() Setting {
	s.Place.Instructions = true
	return s
}

// NamesVariables marks a File that may refer to variables as ${NAME}. A .env that sets one of those needs trust.
func (s Setting) NamesVariables() Setting {
	s.Place.NamesVariables = true
	return s
}
