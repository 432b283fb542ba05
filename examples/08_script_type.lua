-- A type that a script defines: tile maps, with a dependency. Run it from the project's root:
--     LUA_CPATH='build/lua/?.so' lua5.4 examples/08_script_type.lua
local resmgr = require "resmgr"

local rm <close> = assert(resmgr.create { workers = "auto", log_level = "error" })
assert(rm:mount("examples/assets"))

-- A worker reads the file, and this runs on the script's own thread. What it returns is the resource.
local function load_tile_map(load)
    local rows, coins = {}, 0
    for row in load:bytes():gmatch("[^\r\n]+") do
        if rows[1] and #row ~= #rows[1] then
            return nil, ("line %d has %d tiles, and those above it have %d"):format(#rows + 1, #row, #rows[1])
        end
        rows[#rows + 1] = row
        coins = coins + select(2, row:gsub("%$", ""))
    end
    -- The map holds the sprite, and is ready only when that is.
    return { rows = rows, coins = coins, coin = load:depend("image", "../sprites/coin.png") }
end

rm:register_type { name = "tile map" }
rm:register_loader { type = "tile map", extensions = "map", load = load_tile_map }

for _, name in ipairs { "maps/cave.map", "maps/torn.map" } do
    local handle <close> = rm:acquire("tile map", name)
    local map, why_not = handle:get()
    if map then
        local coin = map.coin:get()
        print(("%s: %d x %d, %d coins of %d x %d pixels"):format(
            name, #map.rows[1], #map.rows, map.coins, coin.width, coin.height))
    else
        print(why_not)
    end
end
