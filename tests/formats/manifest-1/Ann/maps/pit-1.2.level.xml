<?xml version="1.0" encoding="UTF-8"?>
<Resource author="Ann" category="maps" name="pit" version="1.2" type="level" format-version="1">
  <Files>
    <File id="intro" type="text" src="./intro.txt"/>
    <File id="hint" type="text" src="./hint.txt" load="lazy"
          sha256="36cb1004aa396e58447ba98aafbc283245872aeb12cde92991cb8f8b1bd5bcfd"/>
    <File id="sign" type="text" src="virtual/sign(./intro.txt)"/>
    <File id="movie" src="./intro.ogv" load="stream" optional="true"/>
    <ResourceRef id="tune" author="Bob" category="" name="hum" version="1" type="song"/>
  </Files>
  <Wall height="2.5"><Graphic name="bricks" version="1"/></Wall>
</Resource>
