<?xml version="1.0" encoding="UTF-8"?>
<Resource author="Bob" category="" name="plain" version="1" type="moviepack">
  <Moviepack>
    <Prefer virtual="sign" type="text"><File src="Ann/maps/hint.txt"/></Prefer>
    <Prefer virtual="anthem" type="song"><ResourceRef author="Bob" category="" name="hum" version="1"/></Prefer>
  </Moviepack>
</Resource>
