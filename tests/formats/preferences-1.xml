<?xml version="1.0" encoding="UTF-8"?>
<Resource author="Anonymous" category="unsorted" name="preferences" version="1.0" type="moviepack" format-version="1">
  <Moviepack>
    <Prefer virtual="sign" type="text"><File src="Ann/maps/intro.txt"/></Prefer>
    <Prefer virtual="anthem" type="song" layer="moviepack"><File src="Bob/hum-1.song.xml"/></Prefer>
    <Prefer virtual="sign" type="text" layer="moviepack"><File src="Ann/maps/hint.txt"/></Prefer>
  </Moviepack>
</Resource>
