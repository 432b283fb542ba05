<?xml version="1.0" encoding="UTF-8"?>
<Resource author="Bob" category="" name="hum" version="1" type="song"/>
