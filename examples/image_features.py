"""Turn a folder of images, one subfolder a class, into a table of ResNet-50 features.

python examples/image_features.py tiles/ tiles.csv
"""

import sys
from pathlib import Path

import pandas as pd
import torch
from PIL import Image, ImageMode
from transformers import AutoImageProcessor, ResNetModel

WEIGHTS = "microsoft/resnet-50"
SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff"}
BATCH = 32


def read(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            if ImageMode.getmode(image.mode).typestr[-1] != "1":  # converting would clip it to white
                sys.exit(f"{path} has more than 8 bits a band; export it as 8-bit RGB.")
            return image.convert("RGB")
    except OSError:
        sys.exit(f"{path} cannot be read as an image; export it as 8-bit RGB, or remove it.")


def image_table(folder: Path) -> pd.DataFrame:
    """A row an image: `image_id`, `class` and the 2,048 averages of the network's last layer."""
    found = sorted(folder.glob("*/*"))
    paths = [path for path in found if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]
    if not paths:
        sys.exit(f"{folder} has no subfolders of images.")
    prepare, network = AutoImageProcessor.from_pretrained(WEIGHTS), ResNetModel.from_pretrained(WEIGHTS)
    features = []
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            pixels = prepare([read(path) for path in paths[start : start + BATCH]], return_tensors="pt")
            features.append(network(**pixels).pooler_output.flatten(1))
    table = pd.DataFrame(torch.cat(features).numpy()).add_prefix("resnet_")
    table.insert(0, "image_id", [path.relative_to(folder).as_posix() for path in paths])
    table.insert(1, "class", [path.parent.name for path in paths])
    return table


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    image_table(Path(sys.argv[1])).to_csv(sys.argv[2], index=False)
