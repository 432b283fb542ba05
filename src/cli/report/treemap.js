/* The treemap of memory by type and folder. Only what is large enough to see is drawn. */
/* global byId, element, fileOf, link, formatBytes, plural, showTip */
/* exported Treemap */
"use strict";

const HUES = [214, 164, 36, 264, 340, 190, 96, 8];
const MOST_TILES = 400; /* in the open folder; those inside it get fewer */
const SHOWN_LEVELS = 4;
const LEAST_OPEN_WIDTH = 110; /* of a folder that shows what is in it */
const TITLE = 20;

function makeNode(name, parent) {
    return {name, parent, bytes: 0, count: 0, folders: new Map(), files: []};
}

function buildTree(resources) {
    const root = makeNode("All", null);
    for (const resource of resources.filter(({bytes}) => bytes > 0)) {
        let node = root;
        for (const name of [resource.type, ...resource.name.split("/").slice(0, -1)]) {
            /* Letter case doesn't count in a name. */
            const key = name.replace(/[A-Z]/g, letter => letter.toLowerCase());
            if (!node.folders.has(key))
                node.folders.set(key, makeNode(name, node));
            node = node.folders.get(key);
        }
        node.files.push(resource);
        for (; node; node = node.parent) {
            node.bytes += resource.bytes;
            node.count++;
        }
    }
    return root;
}

/* A type's hue comes from its rank by size, so that colours stay the same when a folder is opened. */
function hueOf(node) {
    while (node.parent && node.parent.parent)
        node = node.parent;
    const rank = node.parent ? [...node.parent.folders.values()].filter(type => type.bytes > node.bytes).length : 0;
    return HUES[rank % HUES.length];
}

/* A folder whose only child is another folder shares one tile with it. */
function joinLoneFolders(node) {
    let {name} = node;
    while (node.parent && node.folders.size === 1 && !node.files.length) {
        const isType = !node.parent.parent;
        [node] = node.folders.values();
        name += (isType ? ": " : "/") + node.name;
    }
    return Object.assign({}, node, {name, folder: node});
}

/* Sorted by size, with the smallest ones merged into one tile. */
function tilesOf(node, level) {
    const file = resource => ({name: fileOf(resource), bytes: resource.bytes, count: 1, resource});
    const tiles = [...node.folders.values()].map(joinLoneFolders).concat(node.files.map(file)).sort((a, b) => b.bytes - a.bytes);
    const rest = tiles.splice(Math.max(MOST_TILES / 4 ** level, 50));
    const sum = field => rest.reduce((total, tile) => total + tile[field], 0);
    if (rest.length)
        tiles.push({name: plural(rest.length, "smaller one"), bytes: sum("bytes"), count: sum("count")});
    return tiles;
}

/* The squarified layout: a row along the shorter side takes tiles for as long as that makes them squarer. */
function layOut(tiles, [x, y, width, height]) {
    const scale = width * height / tiles.reduce((total, tile) => total + tile.bytes, 0);
    const areas = tiles.map(tile => tile.bytes * scale);
    const boxes = [];
    while (boxes.length < tiles.length) {
        const side = Math.max(Math.min(width, height), 1e-6);
        const sum = row => row.reduce((total, area) => total + area, 0);
        const worst = row => Math.max(...row.map(area => Math.abs(Math.log(area / (sum(row) / side) ** 2))));
        const rowOf = length => areas.slice(boxes.length, boxes.length + length);
        let length = 1;
        while (boxes.length + length < tiles.length && worst(rowOf(length + 1)) <= worst(rowOf(length)))
            length++;
        const depth = sum(rowOf(length)) / side;
        const upright = width >= height;
        let along = 0;
        for (const area of rowOf(length)) {
            boxes.push(upright ? [x, y + along, depth, area / depth] : [x + along, y, area / depth, depth]);
            along += area / depth;
        }
        [x, y, width, height] = upright ? [x + depth, y, width - depth, height] : [x, y + depth, width, height - depth];
    }
    return boxes;
}

class Treemap {
    constructor(resources, choose) {
        Object.assign(this, {choose, area: byId("treemap"), node: buildTree(resources)});
        this.area.addEventListener("pointerleave", event => showTip(event, ""));
    }

    open(node) {
        this.node = node;
        showTip(null, "");
        this.draw();
    }

    addTile(tile, [x, y, width, height], level, parent) {
        const box = element("div", "tile");
        const isNarrow = width <= LEAST_OPEN_WIDTH;
        if (width > 36 && height > 18)
            box.append(tile.name);
        if (width > 54 && height > (isNarrow ? 34 : 18))
            box.append(element("small", isNarrow ? "below" : "", formatBytes(tile.bytes)));
        const background = `hsl(${hueOf(tile.folder || parent)} ${tile.folder || tile.resource ? 62 : 20}% ${66 + 7 * level}%)`;
        Object.assign(box.style, {left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`, background});
        const tip = tile.resource ? `${tile.resource.type} ${tile.resource.label}\n` : `${tile.name}\n${plural(tile.count, "resource")}, `;
        box.addEventListener("pointermove", event => showTip(event, tip + formatBytes(tile.bytes)));
        box.addEventListener("click", () => (tile.resource ? this.choose(tile.resource) : this.open(tile.folder || parent)));
        this.area.append(box);
    }

    fill(node, area, level) {
        const tiles = tilesOf(node, level);
        layOut(tiles, area).forEach((box, index) => {
            const [x, y, width, height] = box;
            if (width < 2 || height < 2)
                return;
            this.addTile(tiles[index], box, level, node);
            if (tiles[index].folder && level + 1 < SHOWN_LEVELS && width > LEAST_OPEN_WIDTH && height > TITLE + 40)
                this.fill(tiles[index].folder, [x + 3, y + TITLE + 1, width - 6, height - TITLE - 4], level + 1);
        });
    }

    draw() {
        const crumbs = [];
        for (let node = this.node; node; node = node.parent)
            crumbs.unshift(" › ", node === this.node ? `${node.name}, ${formatBytes(node.bytes)}` : link(node.name, () => this.open(node)));
        byId("crumbs").replaceChildren(...crumbs.slice(1));
        this.area.replaceChildren();
        if (this.node.bytes)
            this.fill(this.node, [0, 0, this.area.clientWidth, this.area.clientHeight], 0);
        else
            this.area.append(element("p", "empty", "No resource takes any memory."));
    }
}
