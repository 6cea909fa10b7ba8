"""Files of boxes: COCO, Pascal VOC, YOLO and the labelling tools' own."""
