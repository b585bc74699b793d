"""Where a sky that is white to one camera and black to the other meets warm ground.

The two never quite agree on its outline, and bands of opposite sign would leave blotches.
"""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.imaging.levels import WHITE
from sparsegui.imaging.strips import for_strips

CELL, SKYLINE = 4, 11  # pixels, and such cells across
# In levels. A pair is where something begins to count, and where it counts fully.
SKY_CONTRAST, COLD, WARM_GROUND = (170, 210), 30, (120, 145)
LEAST_SKY = 0.03  # of the picture
LIGHTENING = 0.75  # of the way; the rest keeps the outline firm


def calm_skyline(fused: Array, visible: Array, thermal: Array, octaves: int) -> None:
    """Along it, show the photograph alone, lightened to the thermal picture's level."""
    factor, near = CELL << octaves, np.ones((SKYLINE, SKYLINE))
    light, heat = shrink(visible, factor), shrink(thermal, factor)
    sky = np.interp(light - heat, SKY_CONTRAST, (0, 1)).astype(np.float32) * (heat < COLD)
    _, regions = cv2.connectedComponents((sky > 0).view(np.uint8))
    sky *= np.isin(regions, regions[: 1 + len(regions) // 50])  # it reaches the top
    around = cv2.dilate(sky, near)
    ground = heat[(around > 0.5) & (heat > COLD)]
    if sky.mean() < LEAST_SKY or not ground.size or np.median(ground) < WARM_GROUND[0]:
        return
    around *= np.interp(np.median(ground), WARM_GROUND, (0, 1))
    wanted = ((heat - light) / (WHITE - light).clip(1)).clip(0, 1)
    zone = enlarge(blur(around, SKYLINE / 6), factor, fused.shape)
    lift = enlarge(blur(cv2.dilate(wanted, near), SKYLINE / 4), factor, fused.shape)

    def calm(rows: slice) -> None:
        lightened = visible[rows] + LIGHTENING * lift[rows] * (WHITE - visible[rows])
        fused[rows] += zone[rows] * (lightened - fused[rows])

    for_strips(calm, len(fused))
