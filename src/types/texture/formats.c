/* The table of GPU formats. The numbers are those of vulkan_core.h, glext.h and dxgiformat.h. */
#include "types/texture/formats.h"

typedef struct format_row {
    uint32_t vk_format;
    uint8_t block_width, block_height, block_depth, block_size, srgb;
    uint16_t gl_internal_format, gl_format, gl_type, dxgi_format;
} format_row;

/* Sorted by VkFormat. */
/* clang-format off */
static const format_row texture_formats[] = {
    {1, 1, 1, 1, 1, 0, 0, 0, 0, 0}, /* R4G4_UNORM_PACK8 */
    {2, 1, 1, 1, 2, 0, 0x8056, 0x1908, 0x8033, 191}, /* R4G4B4A4_UNORM_PACK16 */
    {3, 1, 1, 1, 2, 0, 0x8056, 0x80e1, 0x8033, 0}, /* B4G4R4A4_UNORM_PACK16 */
    {4, 1, 1, 1, 2, 0, 0x8d62, 0x1907, 0x8363, 85}, /* R5G6B5_UNORM_PACK16 */
    {5, 1, 1, 1, 2, 0, 0x8d62, 0x1907, 0x8364, 0}, /* B5G6R5_UNORM_PACK16 */
    {6, 1, 1, 1, 2, 0, 0x8057, 0x1908, 0x8034, 0}, /* R5G5B5A1_UNORM_PACK16 */
    {7, 1, 1, 1, 2, 0, 0x8057, 0x80e1, 0x8034, 0}, /* B5G5R5A1_UNORM_PACK16 */
    {8, 1, 1, 1, 2, 0, 0x8057, 0x80e1, 0x8366, 86}, /* A1R5G5B5_UNORM_PACK16 */
    {9, 1, 1, 1, 1, 0, 0x8229, 0x1903, 0x1401, 61}, /* R8_UNORM */
    {10, 1, 1, 1, 1, 0, 0x8f94, 0x1903, 0x1400, 63}, /* R8_SNORM */
    {13, 1, 1, 1, 1, 0, 0x8232, 0x8d94, 0x1401, 62}, /* R8_UINT */
    {14, 1, 1, 1, 1, 0, 0x8231, 0x8d94, 0x1400, 64}, /* R8_SINT */
    {15, 1, 1, 1, 1, 1, 0x8fbd, 0x1903, 0x1401, 0}, /* R8_SRGB */
    {16, 1, 1, 1, 2, 0, 0x822b, 0x8227, 0x1401, 49}, /* R8G8_UNORM */
    {17, 1, 1, 1, 2, 0, 0x8f95, 0x8227, 0x1400, 51}, /* R8G8_SNORM */
    {20, 1, 1, 1, 2, 0, 0x8238, 0x8228, 0x1401, 50}, /* R8G8_UINT */
    {21, 1, 1, 1, 2, 0, 0x8237, 0x8228, 0x1400, 52}, /* R8G8_SINT */
    {22, 1, 1, 1, 2, 1, 0x8fbe, 0x8227, 0x1401, 0}, /* R8G8_SRGB */
    {23, 1, 1, 1, 3, 0, 0x8051, 0x1907, 0x1401, 0}, /* R8G8B8_UNORM */
    {24, 1, 1, 1, 3, 0, 0x8f96, 0x1907, 0x1400, 0}, /* R8G8B8_SNORM */
    {27, 1, 1, 1, 3, 0, 0x8d7d, 0x8d98, 0x1401, 0}, /* R8G8B8_UINT */
    {28, 1, 1, 1, 3, 0, 0x8d8f, 0x8d98, 0x1400, 0}, /* R8G8B8_SINT */
    {29, 1, 1, 1, 3, 1, 0x8c41, 0x1907, 0x1401, 0}, /* R8G8B8_SRGB */
    {30, 1, 1, 1, 3, 0, 0x8051, 0x80e0, 0x1401, 0}, /* B8G8R8_UNORM */
    {31, 1, 1, 1, 3, 0, 0x8f96, 0x80e0, 0x1400, 0}, /* B8G8R8_SNORM */
    {34, 1, 1, 1, 3, 0, 0x8d7d, 0x8d9a, 0x1401, 0}, /* B8G8R8_UINT */
    {35, 1, 1, 1, 3, 0, 0x8d8f, 0x8d9a, 0x1400, 0}, /* B8G8R8_SINT */
    {36, 1, 1, 1, 3, 1, 0x8c41, 0x80e0, 0x1401, 0}, /* B8G8R8_SRGB */
    {37, 1, 1, 1, 4, 0, 0x8058, 0x1908, 0x1401, 28}, /* R8G8B8A8_UNORM */
    {38, 1, 1, 1, 4, 0, 0x8f97, 0x1908, 0x1400, 31}, /* R8G8B8A8_SNORM */
    {41, 1, 1, 1, 4, 0, 0x8d7c, 0x8d99, 0x1401, 30}, /* R8G8B8A8_UINT */
    {42, 1, 1, 1, 4, 0, 0x8d8e, 0x8d99, 0x1400, 32}, /* R8G8B8A8_SINT */
    {43, 1, 1, 1, 4, 1, 0x8c43, 0x1908, 0x1401, 29}, /* R8G8B8A8_SRGB */
    {44, 1, 1, 1, 4, 0, 0x8058, 0x80e1, 0x1401, 87}, /* B8G8R8A8_UNORM */
    {45, 1, 1, 1, 4, 0, 0x8f97, 0x80e1, 0x1400, 0}, /* B8G8R8A8_SNORM */
    {48, 1, 1, 1, 4, 0, 0x8d7c, 0x8d9b, 0x1401, 0}, /* B8G8R8A8_UINT */
    {49, 1, 1, 1, 4, 0, 0x8d8e, 0x8d9b, 0x1400, 0}, /* B8G8R8A8_SINT */
    {50, 1, 1, 1, 4, 1, 0x8c43, 0x80e1, 0x1401, 91}, /* B8G8R8A8_SRGB */
    {51, 1, 1, 1, 4, 0, 0x8058, 0x1908, 0x1401, 28}, /* A8B8G8R8_UNORM_PACK32 */
    {52, 1, 1, 1, 4, 0, 0x8f97, 0x1908, 0x1400, 31}, /* A8B8G8R8_SNORM_PACK32 */
    {55, 1, 1, 1, 4, 0, 0x8d7c, 0x8d99, 0x1401, 30}, /* A8B8G8R8_UINT_PACK32 */
    {56, 1, 1, 1, 4, 0, 0x8d8e, 0x8d99, 0x1400, 32}, /* A8B8G8R8_SINT_PACK32 */
    {57, 1, 1, 1, 4, 1, 0x8c43, 0x1908, 0x1401, 29}, /* A8B8G8R8_SRGB_PACK32 */
    {58, 1, 1, 1, 4, 0, 0x8059, 0x80e1, 0x8368, 0}, /* A2R10G10B10_UNORM_PACK32 */
    {59, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* A2R10G10B10_SNORM_PACK32 */
    {62, 1, 1, 1, 4, 0, 0x906f, 0x8d9b, 0x8368, 0}, /* A2R10G10B10_UINT_PACK32 */
    {63, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* A2R10G10B10_SINT_PACK32 */
    {64, 1, 1, 1, 4, 0, 0x8059, 0x1908, 0x8368, 24}, /* A2B10G10R10_UNORM_PACK32 */
    {65, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* A2B10G10R10_SNORM_PACK32 */
    {68, 1, 1, 1, 4, 0, 0x906f, 0x8d99, 0x8368, 25}, /* A2B10G10R10_UINT_PACK32 */
    {69, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* A2B10G10R10_SINT_PACK32 */
    {70, 1, 1, 1, 2, 0, 0x822a, 0x1903, 0x1403, 56}, /* R16_UNORM */
    {71, 1, 1, 1, 2, 0, 0x8f98, 0x1903, 0x1402, 58}, /* R16_SNORM */
    {74, 1, 1, 1, 2, 0, 0x8234, 0x8d94, 0x1403, 57}, /* R16_UINT */
    {75, 1, 1, 1, 2, 0, 0x8233, 0x8d94, 0x1402, 59}, /* R16_SINT */
    {76, 1, 1, 1, 2, 0, 0x822d, 0x1903, 0x140b, 54}, /* R16_SFLOAT */
    {77, 1, 1, 1, 4, 0, 0x822c, 0x8227, 0x1403, 35}, /* R16G16_UNORM */
    {78, 1, 1, 1, 4, 0, 0x8f99, 0x8227, 0x1402, 37}, /* R16G16_SNORM */
    {81, 1, 1, 1, 4, 0, 0x823a, 0x8228, 0x1403, 36}, /* R16G16_UINT */
    {82, 1, 1, 1, 4, 0, 0x8239, 0x8228, 0x1402, 38}, /* R16G16_SINT */
    {83, 1, 1, 1, 4, 0, 0x822f, 0x8227, 0x140b, 34}, /* R16G16_SFLOAT */
    {84, 1, 1, 1, 6, 0, 0x8054, 0x1907, 0x1403, 0}, /* R16G16B16_UNORM */
    {85, 1, 1, 1, 6, 0, 0x8f9a, 0x1907, 0x1402, 0}, /* R16G16B16_SNORM */
    {88, 1, 1, 1, 6, 0, 0x8d77, 0x8d98, 0x1403, 0}, /* R16G16B16_UINT */
    {89, 1, 1, 1, 6, 0, 0x8d89, 0x8d98, 0x1402, 0}, /* R16G16B16_SINT */
    {90, 1, 1, 1, 6, 0, 0x881b, 0x1907, 0x140b, 0}, /* R16G16B16_SFLOAT */
    {91, 1, 1, 1, 8, 0, 0x805b, 0x1908, 0x1403, 11}, /* R16G16B16A16_UNORM */
    {92, 1, 1, 1, 8, 0, 0x8f9b, 0x1908, 0x1402, 13}, /* R16G16B16A16_SNORM */
    {95, 1, 1, 1, 8, 0, 0x8d76, 0x8d99, 0x1403, 12}, /* R16G16B16A16_UINT */
    {96, 1, 1, 1, 8, 0, 0x8d88, 0x8d99, 0x1402, 14}, /* R16G16B16A16_SINT */
    {97, 1, 1, 1, 8, 0, 0x881a, 0x1908, 0x140b, 10}, /* R16G16B16A16_SFLOAT */
    {98, 1, 1, 1, 4, 0, 0x8236, 0x8d94, 0x1405, 42}, /* R32_UINT */
    {99, 1, 1, 1, 4, 0, 0x8235, 0x8d94, 0x1404, 43}, /* R32_SINT */
    {100, 1, 1, 1, 4, 0, 0x822e, 0x1903, 0x1406, 41}, /* R32_SFLOAT */
    {101, 1, 1, 1, 8, 0, 0x823c, 0x8228, 0x1405, 17}, /* R32G32_UINT */
    {102, 1, 1, 1, 8, 0, 0x823b, 0x8228, 0x1404, 18}, /* R32G32_SINT */
    {103, 1, 1, 1, 8, 0, 0x8230, 0x8227, 0x1406, 16}, /* R32G32_SFLOAT */
    {104, 1, 1, 1, 12, 0, 0x8d71, 0x8d98, 0x1405, 7}, /* R32G32B32_UINT */
    {105, 1, 1, 1, 12, 0, 0x8d83, 0x8d98, 0x1404, 8}, /* R32G32B32_SINT */
    {106, 1, 1, 1, 12, 0, 0x8815, 0x1907, 0x1406, 6}, /* R32G32B32_SFLOAT */
    {107, 1, 1, 1, 16, 0, 0x8d70, 0x8d99, 0x1405, 3}, /* R32G32B32A32_UINT */
    {108, 1, 1, 1, 16, 0, 0x8d82, 0x8d99, 0x1404, 4}, /* R32G32B32A32_SINT */
    {109, 1, 1, 1, 16, 0, 0x8814, 0x1908, 0x1406, 2}, /* R32G32B32A32_SFLOAT */
    {110, 1, 1, 1, 8, 0, 0, 0, 0, 0}, /* R64_UINT */
    {111, 1, 1, 1, 8, 0, 0, 0, 0, 0}, /* R64_SINT */
    {112, 1, 1, 1, 8, 0, 0, 0, 0, 0}, /* R64_SFLOAT */
    {113, 1, 1, 1, 16, 0, 0, 0, 0, 0}, /* R64G64_UINT */
    {114, 1, 1, 1, 16, 0, 0, 0, 0, 0}, /* R64G64_SINT */
    {115, 1, 1, 1, 16, 0, 0, 0, 0, 0}, /* R64G64_SFLOAT */
    {116, 1, 1, 1, 24, 0, 0, 0, 0, 0}, /* R64G64B64_UINT */
    {117, 1, 1, 1, 24, 0, 0, 0, 0, 0}, /* R64G64B64_SINT */
    {118, 1, 1, 1, 24, 0, 0, 0, 0, 0}, /* R64G64B64_SFLOAT */
    {119, 1, 1, 1, 32, 0, 0, 0, 0, 0}, /* R64G64B64A64_UINT */
    {120, 1, 1, 1, 32, 0, 0, 0, 0, 0}, /* R64G64B64A64_SINT */
    {121, 1, 1, 1, 32, 0, 0, 0, 0, 0}, /* R64G64B64A64_SFLOAT */
    {122, 1, 1, 1, 4, 0, 0x8c3a, 0x1907, 0x8c3b, 26}, /* B10G11R11_UFLOAT_PACK32 */
    {123, 1, 1, 1, 4, 0, 0x8c3d, 0x1907, 0x8c3e, 67}, /* E5B9G9R9_UFLOAT_PACK32 */
    {124, 1, 1, 1, 2, 0, 0x81a5, 0x1902, 0x1403, 55}, /* D16_UNORM */
    {125, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* X8_D24_UNORM_PACK32 */
    {126, 1, 1, 1, 4, 0, 0x8cac, 0x1902, 0x1406, 40}, /* D32_SFLOAT */
    {127, 1, 1, 1, 1, 0, 0x8d48, 0x1901, 0x1401, 0}, /* S8_UINT */
    {128, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* D16_UNORM_S8_UINT */
    {129, 1, 1, 1, 4, 0, 0x88f0, 0x84f9, 0x84fa, 0}, /* D24_UNORM_S8_UINT */
    {130, 1, 1, 1, 8, 0, 0x8cad, 0x84f9, 0x8dad, 20}, /* D32_SFLOAT_S8_UINT */
    {131, 4, 4, 1, 8, 0, 0x83f0, 0, 0, 71}, /* BC1_RGB_UNORM */
    {132, 4, 4, 1, 8, 1, 0x8c4c, 0, 0, 72}, /* BC1_RGB_SRGB */
    {133, 4, 4, 1, 8, 0, 0x83f1, 0, 0, 71}, /* BC1_RGBA_UNORM */
    {134, 4, 4, 1, 8, 1, 0x8c4d, 0, 0, 72}, /* BC1_RGBA_SRGB */
    {135, 4, 4, 1, 16, 0, 0x83f2, 0, 0, 74}, /* BC2_UNORM */
    {136, 4, 4, 1, 16, 1, 0x8c4e, 0, 0, 75}, /* BC2_SRGB */
    {137, 4, 4, 1, 16, 0, 0x83f3, 0, 0, 77}, /* BC3_UNORM */
    {138, 4, 4, 1, 16, 1, 0x8c4f, 0, 0, 78}, /* BC3_SRGB */
    {139, 4, 4, 1, 8, 0, 0x8dbb, 0, 0, 80}, /* BC4_UNORM */
    {140, 4, 4, 1, 8, 0, 0x8dbc, 0, 0, 81}, /* BC4_SNORM */
    {141, 4, 4, 1, 16, 0, 0x8dbd, 0, 0, 83}, /* BC5_UNORM */
    {142, 4, 4, 1, 16, 0, 0x8dbe, 0, 0, 84}, /* BC5_SNORM */
    {143, 4, 4, 1, 16, 0, 0x8e8f, 0, 0, 95}, /* BC6H_UFLOAT */
    {144, 4, 4, 1, 16, 0, 0x8e8e, 0, 0, 96}, /* BC6H_SFLOAT */
    {145, 4, 4, 1, 16, 0, 0x8e8c, 0, 0, 98}, /* BC7_UNORM */
    {146, 4, 4, 1, 16, 1, 0x8e8d, 0, 0, 99}, /* BC7_SRGB */
    {147, 4, 4, 1, 8, 0, 0x9274, 0, 0, 0}, /* ETC2_R8G8B8_UNORM */
    {148, 4, 4, 1, 8, 1, 0x9275, 0, 0, 0}, /* ETC2_R8G8B8_SRGB */
    {149, 4, 4, 1, 8, 0, 0x9276, 0, 0, 0}, /* ETC2_R8G8B8A1_UNORM */
    {150, 4, 4, 1, 8, 1, 0x9277, 0, 0, 0}, /* ETC2_R8G8B8A1_SRGB */
    {151, 4, 4, 1, 16, 0, 0x9278, 0, 0, 0}, /* ETC2_R8G8B8A8_UNORM */
    {152, 4, 4, 1, 16, 1, 0x9279, 0, 0, 0}, /* ETC2_R8G8B8A8_SRGB */
    {153, 4, 4, 1, 8, 0, 0x9270, 0, 0, 0}, /* EAC_R11_UNORM */
    {154, 4, 4, 1, 8, 0, 0x9271, 0, 0, 0}, /* EAC_R11_SNORM */
    {155, 4, 4, 1, 16, 0, 0x9272, 0, 0, 0}, /* EAC_R11G11_UNORM */
    {156, 4, 4, 1, 16, 0, 0x9273, 0, 0, 0}, /* EAC_R11G11_SNORM */
    {157, 4, 4, 1, 16, 0, 0x93b0, 0, 0, 134}, /* ASTC_4x4_UNORM */
    {158, 4, 4, 1, 16, 1, 0x93d0, 0, 0, 135}, /* ASTC_4x4_SRGB */
    {159, 5, 4, 1, 16, 0, 0x93b1, 0, 0, 138}, /* ASTC_5x4_UNORM */
    {160, 5, 4, 1, 16, 1, 0x93d1, 0, 0, 139}, /* ASTC_5x4_SRGB */
    {161, 5, 5, 1, 16, 0, 0x93b2, 0, 0, 142}, /* ASTC_5x5_UNORM */
    {162, 5, 5, 1, 16, 1, 0x93d2, 0, 0, 143}, /* ASTC_5x5_SRGB */
    {163, 6, 5, 1, 16, 0, 0x93b3, 0, 0, 146}, /* ASTC_6x5_UNORM */
    {164, 6, 5, 1, 16, 1, 0x93d3, 0, 0, 147}, /* ASTC_6x5_SRGB */
    {165, 6, 6, 1, 16, 0, 0x93b4, 0, 0, 150}, /* ASTC_6x6_UNORM */
    {166, 6, 6, 1, 16, 1, 0x93d4, 0, 0, 151}, /* ASTC_6x6_SRGB */
    {167, 8, 5, 1, 16, 0, 0x93b5, 0, 0, 154}, /* ASTC_8x5_UNORM */
    {168, 8, 5, 1, 16, 1, 0x93d5, 0, 0, 155}, /* ASTC_8x5_SRGB */
    {169, 8, 6, 1, 16, 0, 0x93b6, 0, 0, 158}, /* ASTC_8x6_UNORM */
    {170, 8, 6, 1, 16, 1, 0x93d6, 0, 0, 159}, /* ASTC_8x6_SRGB */
    {171, 8, 8, 1, 16, 0, 0x93b7, 0, 0, 162}, /* ASTC_8x8_UNORM */
    {172, 8, 8, 1, 16, 1, 0x93d7, 0, 0, 163}, /* ASTC_8x8_SRGB */
    {173, 10, 5, 1, 16, 0, 0x93b8, 0, 0, 166}, /* ASTC_10x5_UNORM */
    {174, 10, 5, 1, 16, 1, 0x93d8, 0, 0, 167}, /* ASTC_10x5_SRGB */
    {175, 10, 6, 1, 16, 0, 0x93b9, 0, 0, 170}, /* ASTC_10x6_UNORM */
    {176, 10, 6, 1, 16, 1, 0x93d9, 0, 0, 171}, /* ASTC_10x6_SRGB */
    {177, 10, 8, 1, 16, 0, 0x93ba, 0, 0, 174}, /* ASTC_10x8_UNORM */
    {178, 10, 8, 1, 16, 1, 0x93da, 0, 0, 175}, /* ASTC_10x8_SRGB */
    {179, 10, 10, 1, 16, 0, 0x93bb, 0, 0, 178}, /* ASTC_10x10_UNORM */
    {180, 10, 10, 1, 16, 1, 0x93db, 0, 0, 179}, /* ASTC_10x10_SRGB */
    {181, 12, 10, 1, 16, 0, 0x93bc, 0, 0, 182}, /* ASTC_12x10_UNORM */
    {182, 12, 10, 1, 16, 1, 0x93dc, 0, 0, 183}, /* ASTC_12x10_SRGB */
    {183, 12, 12, 1, 16, 0, 0x93bd, 0, 0, 186}, /* ASTC_12x12_UNORM */
    {184, 12, 12, 1, 16, 1, 0x93dd, 0, 0, 187}, /* ASTC_12x12_SRGB */
    {1000066000, 4, 4, 1, 16, 0, 0x93b0, 0, 0, 0}, /* ASTC_4x4_SFLOAT */
    {1000066001, 5, 4, 1, 16, 0, 0x93b1, 0, 0, 0}, /* ASTC_5x4_SFLOAT */
    {1000066002, 5, 5, 1, 16, 0, 0x93b2, 0, 0, 0}, /* ASTC_5x5_SFLOAT */
    {1000066003, 6, 5, 1, 16, 0, 0x93b3, 0, 0, 0}, /* ASTC_6x5_SFLOAT */
    {1000066004, 6, 6, 1, 16, 0, 0x93b4, 0, 0, 0}, /* ASTC_6x6_SFLOAT */
    {1000066005, 8, 5, 1, 16, 0, 0x93b5, 0, 0, 0}, /* ASTC_8x5_SFLOAT */
    {1000066006, 8, 6, 1, 16, 0, 0x93b6, 0, 0, 0}, /* ASTC_8x6_SFLOAT */
    {1000066007, 8, 8, 1, 16, 0, 0x93b7, 0, 0, 0}, /* ASTC_8x8_SFLOAT */
    {1000066008, 10, 5, 1, 16, 0, 0x93b8, 0, 0, 0}, /* ASTC_10x5_SFLOAT */
    {1000066009, 10, 6, 1, 16, 0, 0x93b9, 0, 0, 0}, /* ASTC_10x6_SFLOAT */
    {1000066010, 10, 8, 1, 16, 0, 0x93ba, 0, 0, 0}, /* ASTC_10x8_SFLOAT */
    {1000066011, 10, 10, 1, 16, 0, 0x93bb, 0, 0, 0}, /* ASTC_10x10_SFLOAT */
    {1000066012, 12, 10, 1, 16, 0, 0x93bc, 0, 0, 0}, /* ASTC_12x10_SFLOAT */
    {1000066013, 12, 12, 1, 16, 0, 0x93bd, 0, 0, 0}, /* ASTC_12x12_SFLOAT */
    {1000156000, 2, 1, 1, 4, 0, 0, 0, 0, 69}, /* G8B8G8R8_422_UNORM */
    {1000156001, 2, 1, 1, 4, 0, 0, 0, 0, 68}, /* B8G8R8G8_422_UNORM */
    {1000156007, 1, 1, 1, 2, 0, 0, 0, 0, 0}, /* R10X6_UNORM_PACK16 */
    {1000156008, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* R10X6G10X6_UNORM_2PACK16 */
    {1000156009, 1, 1, 1, 8, 0, 0, 0, 0, 0}, /* R10X6G10X6B10X6A10X6_UNORM_4PACK16 */
    {1000156010, 2, 1, 1, 8, 0, 0, 0, 0, 0}, /* G10X6B10X6G10X6R10X6_422_UNORM_4PACK16 */
    {1000156011, 2, 1, 1, 8, 0, 0, 0, 0, 0}, /* B10X6G10X6R10X6G10X6_422_UNORM_4PACK16 */
    {1000156017, 1, 1, 1, 2, 0, 0, 0, 0, 0}, /* R12X4_UNORM_PACK16 */
    {1000156018, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* R12X4G12X4_UNORM_2PACK16 */
    {1000156019, 1, 1, 1, 8, 0, 0, 0, 0, 0}, /* R12X4G12X4B12X4A12X4_UNORM_4PACK16 */
    {1000156020, 2, 1, 1, 8, 0, 0, 0, 0, 0}, /* G12X4B12X4G12X4R12X4_422_UNORM_4PACK16 */
    {1000156021, 2, 1, 1, 8, 0, 0, 0, 0, 0}, /* B12X4G12X4R12X4G12X4_422_UNORM_4PACK16 */
    {1000156027, 2, 1, 1, 8, 0, 0, 0, 0, 0}, /* G16B16G16R16_422_UNORM */
    {1000156028, 2, 1, 1, 8, 0, 0, 0, 0, 0}, /* B16G16R16G16_422_UNORM */
    {1000288000, 3, 3, 3, 16, 0, 0x93c0, 0, 0, 0}, /* ASTC_3x3x3_UNORM */
    {1000288001, 3, 3, 3, 16, 1, 0x93e0, 0, 0, 0}, /* ASTC_3x3x3_SRGB */
    {1000288002, 3, 3, 3, 16, 0, 0x93c0, 0, 0, 0}, /* ASTC_3x3x3_SFLOAT */
    {1000288003, 4, 3, 3, 16, 0, 0x93c1, 0, 0, 0}, /* ASTC_4x3x3_UNORM */
    {1000288004, 4, 3, 3, 16, 1, 0x93e1, 0, 0, 0}, /* ASTC_4x3x3_SRGB */
    {1000288005, 4, 3, 3, 16, 0, 0x93c1, 0, 0, 0}, /* ASTC_4x3x3_SFLOAT */
    {1000288006, 4, 4, 3, 16, 0, 0x93c2, 0, 0, 0}, /* ASTC_4x4x3_UNORM */
    {1000288007, 4, 4, 3, 16, 1, 0x93e2, 0, 0, 0}, /* ASTC_4x4x3_SRGB */
    {1000288008, 4, 4, 3, 16, 0, 0x93c2, 0, 0, 0}, /* ASTC_4x4x3_SFLOAT */
    {1000288009, 4, 4, 4, 16, 0, 0x93c3, 0, 0, 0}, /* ASTC_4x4x4_UNORM */
    {1000288010, 4, 4, 4, 16, 1, 0x93e3, 0, 0, 0}, /* ASTC_4x4x4_SRGB */
    {1000288011, 4, 4, 4, 16, 0, 0x93c3, 0, 0, 0}, /* ASTC_4x4x4_SFLOAT */
    {1000288012, 5, 4, 4, 16, 0, 0x93c4, 0, 0, 0}, /* ASTC_5x4x4_UNORM */
    {1000288013, 5, 4, 4, 16, 1, 0x93e4, 0, 0, 0}, /* ASTC_5x4x4_SRGB */
    {1000288014, 5, 4, 4, 16, 0, 0x93c4, 0, 0, 0}, /* ASTC_5x4x4_SFLOAT */
    {1000288015, 5, 5, 4, 16, 0, 0x93c5, 0, 0, 0}, /* ASTC_5x5x4_UNORM */
    {1000288016, 5, 5, 4, 16, 1, 0x93e5, 0, 0, 0}, /* ASTC_5x5x4_SRGB */
    {1000288017, 5, 5, 4, 16, 0, 0x93c5, 0, 0, 0}, /* ASTC_5x5x4_SFLOAT */
    {1000288018, 5, 5, 5, 16, 0, 0x93c6, 0, 0, 0}, /* ASTC_5x5x5_UNORM */
    {1000288019, 5, 5, 5, 16, 1, 0x93e6, 0, 0, 0}, /* ASTC_5x5x5_SRGB */
    {1000288020, 5, 5, 5, 16, 0, 0x93c6, 0, 0, 0}, /* ASTC_5x5x5_SFLOAT */
    {1000288021, 6, 5, 5, 16, 0, 0x93c7, 0, 0, 0}, /* ASTC_6x5x5_UNORM */
    {1000288022, 6, 5, 5, 16, 1, 0x93e7, 0, 0, 0}, /* ASTC_6x5x5_SRGB */
    {1000288023, 6, 5, 5, 16, 0, 0x93c7, 0, 0, 0}, /* ASTC_6x5x5_SFLOAT */
    {1000288024, 6, 6, 5, 16, 0, 0x93c8, 0, 0, 0}, /* ASTC_6x6x5_UNORM */
    {1000288025, 6, 6, 5, 16, 1, 0x93e8, 0, 0, 0}, /* ASTC_6x6x5_SRGB */
    {1000288026, 6, 6, 5, 16, 0, 0x93c8, 0, 0, 0}, /* ASTC_6x6x5_SFLOAT */
    {1000288027, 6, 6, 6, 16, 0, 0x93c9, 0, 0, 0}, /* ASTC_6x6x6_UNORM */
    {1000288028, 6, 6, 6, 16, 1, 0x93e9, 0, 0, 0}, /* ASTC_6x6x6_SRGB */
    {1000288029, 6, 6, 6, 16, 0, 0x93c9, 0, 0, 0}, /* ASTC_6x6x6_SFLOAT */
    {1000340000, 1, 1, 1, 2, 0, 0x8056, 0x80e1, 0x8365, 115}, /* A4R4G4B4_UNORM_PACK16 */
    {1000340001, 1, 1, 1, 2, 0, 0x8056, 0x1908, 0x8365, 0}, /* A4B4G4R4_UNORM_PACK16 */
    {1000464000, 1, 1, 1, 4, 0, 0, 0, 0, 0}, /* R16G16_S10_5_NV */
    {1000470000, 1, 1, 1, 2, 0, 0x8057, 0x1908, 0x8366, 0}, /* A1B5G5R5_UNORM_PACK16 */
    {1000470001, 1, 1, 1, 1, 0, 0x803c, 0x1906, 0x1401, 65}, /* A8_UNORM */
};
/* clang-format on */

#define FORMAT_COUNT (sizeof texture_formats / sizeof *texture_formats)

rm_texture_format rm_texture_format_of(uint32_t vk_format)
{
    size_t low = 0, high = FORMAT_COUNT - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (texture_formats[middle].vk_format < vk_format)
            low = middle + 1;
        else
            high = middle;
    }
    const format_row *row = &texture_formats[low];
    if (row->vk_format != vk_format)
        return (rm_texture_format){0};
    return (rm_texture_format){row->block_width,        row->block_height, row->block_depth, row->block_size, row->srgb,
                               row->gl_internal_format, row->gl_format,    row->gl_type,     row->dxgi_format};
}

uint32_t rmi_format_from_dxgi(uint32_t dxgi_format)
{
    for (const format_row *row = texture_formats; dxgi_format && row < texture_formats + FORMAT_COUNT; row++) {
        bool ignores_alpha = row->vk_format == RMI_VK_BC1_RGB || row->vk_format == RMI_VK_BC1_RGB + 1;
        if (row->dxgi_format == dxgi_format && !ignores_alpha) /* in Direct3D, BC1 always has its alpha bit */
            return row->vk_format;
    }
    return 0;
}

uint32_t rmi_format_from_gl(uint32_t gl_internal_format, uint32_t gl_format, uint32_t gl_type)
{
    for (const format_row *row = texture_formats; gl_internal_format && row < texture_formats + FORMAT_COUNT; row++)
        if (row->gl_internal_format == gl_internal_format && row->gl_format == gl_format && row->gl_type == gl_type)
            return row->vk_format;
    return 0;
}

uint32_t rmi_full_level_count(const rm_texture *texture)
{
    uint32_t count = 0;
    for (uint32_t sides = texture->width | texture->height | texture->depth; sides; sides >>= 1)
        count++;
    return count;
}

/* The result sticks at UINT64_MAX, which no limit admits, instead of overflowing. */
static uint64_t multiply(uint64_t a, uint64_t b)
{
    return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static uint64_t blocks_along(uint32_t side, uint32_t level, uint32_t block_side)
{
    return (rmi_level_side(side, level) - 1) / block_side + 1;
}

uint64_t rm_texture_level_size(const rm_texture *texture, uint32_t level)
{
    if (!texture || level >= texture->levels || level >= RMI_MAX_LEVELS)
        return 0;
    rm_texture_format format = rm_texture_format_of(texture->vk_format);
    if (format.block_size == 0)
        return 0;
    uint64_t size = format.block_size * blocks_along(texture->width, level, format.block_width);
    size = multiply(size, blocks_along(texture->height, level, format.block_height));
    size = multiply(size, blocks_along(texture->depth, level, format.block_depth));
    return multiply(size, (uint64_t)texture->layers * texture->faces);
}
