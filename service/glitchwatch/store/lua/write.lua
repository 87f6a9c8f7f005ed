#!lua
-- catalog.lua
return write_catalog(0, 0)
