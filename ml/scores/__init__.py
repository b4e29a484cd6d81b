"""Notes from MIDI and MusicXML files."""
