"""Only the English patterns, since those of some other languages are under the GPL alone."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("pyphen", includes=["dictionaries/*hyph_en_US.*"])
