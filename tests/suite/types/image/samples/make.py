"""Makes the sample images with common tools, and pixels/NAME.rgba with another program's decoder.

The results are kept in the repository, so the tests need none of the tools. To make them again, run this in its folder
with Debian's python3-pil, imagemagick, netpbm, ffmpeg and libjpeg-turbo-progs. Each sample is 24 x 17 when upright.
"""

import subprocess
import tempfile
from pathlib import Path

WIDTH, HEIGHT = 24, 17
FFMPEG = "ffmpeg -v error -i {file} -frames:v 1 -f rawvideo -pix_fmt rgba -"
MAGICK = "convert '{file}[0]' -auto-orient -depth 8 rgba:-"
DJPEG = "djpeg {file} | convert - -depth 8 rgba:-"
PILLOW = (
    "/usr/bin/python3 -c 'import sys; from PIL import Image, ImageOps; "
    'sys.stdout.buffer.write(ImageOps.exif_transpose(Image.open("{file}")).convert("RGBA").tobytes())\''
)


def pillow(image: str, options: str = "") -> str:
    """A command that saves an expression of `i`, the source image. exif(n) is EXIF data with that orientation."""
    return (
        "/usr/bin/python3 -c 'from PIL import Image\n"
        "def exif(n): e = Image.Exif(); e[274] = n; return e.tobytes()\n"
        'i = Image.open("{rgba}"); ' + image + '.save("{file}", ' + options + ")'"
    )


# Each sample's name, the command that writes it, and the one that reads it.
SAMPLES = {
    "rle8.bmp": ("convert {rgb} -colors 99 -compress RLE bmp3:{file}", FFMPEG),
    "4-bit.bmp": ("convert {rgb} -colors 13 -compress none bmp3:{file}", FFMPEG),
    "1-bit.bmp": (pillow('i.convert("1")'), FFMPEG),
    "os2.bmp": ("pnmquant 99 {rgb} | ppmtobmp -os2 > {file}", FFMPEG),
    "565.bmp": ("convert {rgb} -define bmp:subtype=RGB565 {file}", FFMPEG),
    "v5-alpha.bmp": ("convert {rgba} {file}", MAGICK),
    "indexed-runs.tga": (pillow('i.convert("RGB").convert("P")', "rle=True"), FFMPEG),
    "gray-alpha.tga": (pillow('i.convert("LA")', "orientation=1"), PILLOW),
    "1-bit.tga": (pillow('i.convert("1")'), PILLOW),
    "555.tga": ("ffmpeg -v error -y -i {rgb} -pix_fmt rgb555le {file}", PILLOW),
    "binary.pbm": (pillow('i.convert("1")'), MAGICK),
    "text.pbm": ("convert {rgb} -monochrome -compress none {file}", MAGICK),
    "text.ppm": ("convert {rgb} -compress none {file}", MAGICK),
    "interlaced.gif": ("convert {rgba} -interlace plane {file}", MAGICK),
    "cropped.gif": ("convert {rgba} -crop 9x7+11+4 {file}", "convert {file} -background none -flatten -depth 8 rgba:-"),
    "lossy-alpha.webp": (pillow("i"), PILLOW),
    "lossless.webp": (pillow("i", "lossless=True"), FFMPEG),
    "animated.webp": (pillow("i", "save_all=True, append_images=[i.rotate(180)]"), PILLOW),
    "turned.webp": (pillow("i.transpose(Image.Transpose.ROTATE_270)", "lossless=True, exif=exif(8)"), PILLOW),
    "turned.png": (pillow("i.transpose(Image.Transpose.ROTATE_90)", "exif=exif(6)"), PILLOW),
    "turned.jpg": (pillow('i.convert("RGB").transpose(Image.Transpose.ROTATE_90)', "exif=exif(6)"), MAGICK),
    "baseline.jpg": ("cjpeg {rgb} > {file}", DJPEG),
    "progressive.jpg": ("cjpeg -progressive {rgb} > {file}", DJPEG),
    "restarts.jpg": ("cjpeg -optimize -sample 1x1 -restart 1B {rgb} > {file}", DJPEG),
    "arithmetic.jpg": ("cjpeg -arithmetic {rgb} > {file}", DJPEG),
    "gray.jpg": ("cjpeg -optimize -grayscale {rgb} > {file}", DJPEG),
    "odd-sampling.jpg": ("cjpeg -optimize -sample 4x2 {rgb} > {file}", DJPEG),
    "cmyk.jpg": (pillow('i.convert("CMYK")'), PILLOW),
    "ycck.jpg": ("convert {rgb} -colorspace CMYK {file}", PILLOW),
}


def run(command: str, data: bytes = b"") -> bytes:
    return subprocess.run(command, shell=True, check=True, input=data, capture_output=True).stdout


def pixel(x: int, y: int) -> bytes:
    """Gradients, a flat band so that there are runs, and a transparent left edge."""
    colour = (200, 10, 50) if 4 <= y < 8 else (x * 11, y * 15, (x * y * 37) % 256)
    return bytes((*colour, min(max(x - 3, 0) * 30, 255)))


def main() -> None:
    Path("pixels").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        rgba, rgb = f"{folder}/source.png", f"{folder}/source.ppm"
        source = b"".join(pixel(x, y) for y in range(HEIGHT) for x in range(WIDTH))
        run(f"convert -size {WIDTH}x{HEIGHT} -depth 8 rgba:- png32:{rgba} && convert {rgba} -alpha off {rgb}", source)
        for name, (write, read) in SAMPLES.items():
            run(write.format(file=name, rgba=rgba, rgb=rgb))
            Path(f"pixels/{name}.rgba").write_bytes(run(read.format(file=name)))


if __name__ == "__main__":
    main()
