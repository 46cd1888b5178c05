<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-melograft">
    <comment>Melograft project</comment>
    <icon name="melograft"/>
    <glob pattern="*.melograft"/>
  </mime-type>
</mime-info>
