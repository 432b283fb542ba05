/* The chart of each thread's steps, with the queue's length above them. */
/* global GUTTER, STEPS, colour, fileOf, formatBytes, formatCount, formatTime, labelOf */
/* exported Timeline */
"use strict";

const LANE = 34;
const BAR = 22;
const WAIT_BAR = 4;

class Timeline {
    constructor(canvas, axis, trace) {
        const order = (a, b) => b.name.startsWith("main") - a.name.startsWith("main") ||
                                a.name.localeCompare(b.name, "en", {numeric: true});
        Object.assign(this, {canvas, axis, queued: trace.queued, threads: [...trace.threads.values()].sort(order)});
        this.height = LANE * (this.threads.length + 1);
    }

    /* The part of a span that is in view, in pixels from the gutter; null if there is none. */
    place({start, time}) {
        const left = Math.max(this.axis.x(start) - GUTTER, 0);
        const right = Math.min(this.axis.x(start + time) - GUTTER, this.axis.width);
        return right < left ? null : {left, width: right - left};
    }

    /* How many loads were queued, on average, during each pixel. */
    measureQueue() {
        const changes = new Float64Array(this.axis.width + 2);
        const change = (x, sign) => {
            changes[Math.floor(x)] += sign * (1 - x % 1);
            changes[Math.floor(x) + 1] += sign * (x % 1);
        };
        for (const stay of this.queued) {
            const place = this.place(stay);
            if (place) {
                change(place.left, 1);
                change(place.left + place.width, -1);
            }
        }
        let length = 0;
        return changes.map(step => (length += step));
    }

    drawQueue(context) {
        this.queue = this.measureQueue();
        const scale = (LANE - 8) / Math.max(1, ...this.queue);
        context.fillStyle = colour("queue");
        this.queue.forEach((length, x) => context.fillRect(GUTTER + x, LANE - 4, 1, -length * scale));
    }

    drawWide(context, span, {left, width}, top) {
        const inset = span.nested ? BAR - 6 : 0;
        context.fillStyle = this.colours[span.kind];
        context.fillRect(GUTTER + left, top + inset, width > 4 ? width - 0.5 : width, BAR - inset);
        const letters = Math.floor((width - 8) / 6.2);
        if (letters < 5 || span.nested)
            return;
        const file = fileOf(span);
        context.fillStyle = "#fff";
        context.fillText(file.length > letters ? `${file.slice(0, letters - 1)}…` : file, GUTTER + left + 4, top + BAR / 2, width - 8);
    }

    /* Spans thinner than a pixel are added up, and each pixel shows the share of each step. */
    drawThread(context, {spans, waits}, top) {
        const shares = new Map(STEPS.map(step => [step, new Float32Array(this.axis.width + 1)]));
        for (let i = spans.length - 1; i >= 0; i--) {
            const place = this.place(spans[i]);
            if (place && place.width >= 1)
                this.drawWide(context, spans[i], place, top);
            else if (place && !spans[i].nested)
                shares.get(spans[i].kind)[Math.floor(place.left)] += place.width;
        }
        const filled = new Float32Array(this.axis.width + 1);
        for (const [step, pixels] of shares) {
            context.fillStyle = this.colours[step];
            pixels.forEach((share, x) => {
                const height = share && Math.min(Math.max(share * BAR, 1), BAR - filled[x]);
                if (height)
                    context.fillRect(GUTTER + x, top + BAR - filled[x], 1, -height);
                filled[x] += height;
            });
        }
        context.fillStyle = colour("wait");
        for (const place of waits.map(wait => this.place(wait)).filter(Boolean))
            context.fillRect(GUTTER + place.left, top + BAR + 2, Math.max(place.width, 1), WAIT_BAR);
    }

    draw(context) {
        this.colours = Object.fromEntries(STEPS.map(step => [step, colour(step)]));
        ["queued", ...this.threads.map(thread => thread.name)].forEach((name, lane) => {
            context.fillStyle = colour("faint");
            context.fillText(name, 0, lane * LANE + 3 + BAR / 2, GUTTER - 6);
            context.fillStyle = colour("lane");
            if (lane)
                context.fillRect(GUTTER, lane * LANE + 3, this.axis.width, BAR);
        });
        this.drawQueue(context);
        this.threads.forEach((thread, index) => this.drawThread(context, thread, (index + 1) * LANE + 3));
    }

    tipAt(x, y) {
        if (y < LANE)
            return `${formatCount(Math.abs(Math.round(this.queue[Math.floor(x - GUTTER)])))} in the queue`;
        const thread = this.threads[Math.floor(y / LANE) - 1];
        if (!thread)
            return "";
        const spans = y % LANE > BAR + 3 ? thread.waits : thread.spans;
        const near = slack => spans.find(({start, time}) => start <= this.axis.time(x + slack) &&
                                                            start + time >= this.axis.time(x - slack));
        const span = near(0) || near(2);
        if (!span)
            return "";
        const size = span.bytes ? `, ${formatBytes(span.bytes)}` : "";
        return `${span.type} ${labelOf(span)}\n${span.kind}: ${formatTime(span.time)}${size}, at ${formatTime(span.start)}`;
    }
}
