/* A contact sheet: a grid of thumbnails, saved as a PNG. */
#ifndef GALLERY_CONTACT_SHEET_H
#define GALLERY_CONTACT_SHEET_H

#include <resmgr/image.h>

typedef struct contact_sheet {
    size_t columns, cell; /* a cell's side in pixels, its margin included */
    size_t width, height;
    uint8_t *pixels; /* RGB */
} contact_sheet;

/* False if there is no memory. */
bool contact_sheet_init(contact_sheet *sheet, size_t cells);
void contact_sheet_free(contact_sheet *sheet);
/* image is RGBA8. The time that it takes depends on the cell's size, and not on the image's. */
void contact_sheet_draw(contact_sheet *sheet, size_t cell, const rm_image *image);
void contact_sheet_cross_out(contact_sheet *sheet, size_t cell);
bool contact_sheet_save(const contact_sheet *sheet, const char *path);

#endif
