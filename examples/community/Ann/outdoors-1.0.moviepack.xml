<?xml version="1.0" encoding="UTF-8"?>
<Resource author="Ann" category="" name="outdoors" version="1.0" type="moviepack">
  <Moviepack>
    <Prefer virtual="wall" type="image"><File src="tiles/sky.png"/></Prefer>
  </Moviepack>
</Resource>
