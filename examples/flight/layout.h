/* What the generator and the flight agree on. */
#ifndef FLIGHT_LAYOUT_H
#define FLIGHT_LAYOUT_H

#define TILES 8                      /* along each side of the world, whose middle is at 0 */
#define TILE_SIZE 128.0f             /* metres */
#define TILE_NAME "land/%d-%d.gltf"  /* by column and row; each has a .bin and a .png */
#define BALLOONS_NAME "balloons.glb" /* with its image inside */

#endif
