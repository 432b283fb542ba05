/* The chart of memory over time, with the budget and the evictions. */
/* global GUTTER, colour, formatBytes, formatTime */
/* exported MemoryChart */
"use strict";

const TICK_ROW = 10;

class MemoryChart {
    constructor(canvas, axis, trace) {
        Object.assign(this, {canvas, axis, trace, height: 150});
        this.choose("memory");
    }

    /* A counter is called "memory", or "memory of" a type. */
    choose(counter) {
        const type = counter.slice("memory of ".length);
        this.levels = this.trace.memory.get(counter) || [];
        this.evictions = this.trace.evictions.filter(eviction => !type || eviction.type === type);
        const highest = this.levels.reduce((most, {bytes, budget}) => Math.max(most, bytes, budget), 16);
        this.step = 2 ** Math.ceil(Math.log2(highest / 5));
        this.top = highest * 1.08;
    }

    y(bytes) {
        return (this.height - TICK_ROW) * (1 - bytes / this.top);
    }

    /* A step line with at most one step for each pixel, at that pixel's peak. It starts and ends at zero. */
    outline(field) {
        const path = new Path2D();
        const right = GUTTER + this.axis.width + 2;
        let [column, peak, level] = [GUTTER - 2, 0, 0];
        path.moveTo(column, this.y(0));
        const advance = x => {
            path.lineTo(column, this.y(peak));
            path.lineTo(column, this.y(level));
            path.lineTo(x, this.y(level));
            [column, peak] = [x, level];
        };
        for (const sample of this.levels) {
            const x = Math.min(Math.round(this.axis.x(sample.start)), right);
            if (x > Math.max(column, GUTTER) && sample[field] !== level)
                advance(x);
            level = sample[field];
            peak = Math.max(peak, level);
        }
        advance(right);
        path.lineTo(right, this.y(0));
        return path;
    }

    drawScale(context) {
        for (let bytes = 0; bytes < this.top * 0.96; bytes += this.step) {
            context.fillStyle = colour("rule");
            context.fillRect(GUTTER, Math.round(this.y(bytes)), this.axis.width, 1);
            context.fillStyle = colour("faint");
            context.fillText(formatBytes(bytes), 0, this.y(bytes));
        }
    }

    draw(context) {
        this.drawScale(context);
        context.fillStyle = colour("finalize");
        for (const x of new Set(this.evictions.map(({start}) => Math.round(this.axis.x(start))))) {
            if (x >= GUTTER)
                context.fillRect(x - 1, this.height - TICK_ROW + 3, 2, TICK_ROW - 3);
        }
        /* Clip off the zero line, which also hides a budget that isn't set. */
        context.beginPath();
        context.rect(GUTTER, 0, this.axis.width, this.y(0) - 1);
        context.clip();
        const used = this.outline("bytes");
        context.fillStyle = context.strokeStyle = colour("decode");
        context.lineWidth = 1.5;
        context.stroke(used);
        context.globalAlpha = 0.18;
        context.fill(used);
        context.globalAlpha = 1;
        context.strokeStyle = colour("wait");
        context.setLineDash([6, 4]);
        context.stroke(this.outline("budget"));
    }

    tipAt(x) {
        const time = this.axis.time(x);
        const level = this.levels.reduce((last, sample) => (sample.start <= time ? sample : last), null);
        if (!level)
            return "";
        const budget = level.budget ? ` of a budget of ${formatBytes(level.budget)}` : "";
        return `${formatBytes(level.bytes)}${budget}, at ${formatTime(time)}`;
    }
}
