"""A sheet as a copyist would write it, and from there as MusicXML, engraved lines, a PDF or a chord chart."""
