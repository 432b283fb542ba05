<?xml version="1.0" encoding="UTF-8"?>
<Resource author="Ann" category="rooms" name="vault" version="1.0" type="room">
  <Files>
    <File id="wall" type="image" src="virtual/wall(tiles/brick.tga)"/>
    <File id="gem" type="image" src="sprites/gem.png"/>
    <File id="key" type="image" src="sprites/key.png"/>
  </Files>
  <Prop image="wall" x="0" y="0"/>
  <Prop image="gem" x="2.5" y="1"/>
  <Prop image="key" x="4" y="-1.5"/>
</Resource>
