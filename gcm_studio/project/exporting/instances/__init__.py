"""Exporting specimens as the instances and keypoints that pose estimation trains on."""
