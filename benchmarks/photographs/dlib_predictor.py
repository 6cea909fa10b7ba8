"""Trains dlib's shape predictor on the seeds, and runs it on whole images.

It is started in a Python that has dlib and numpy, and may lack this project. It reads its job as
JSON on standard input, and prints the points and the time taken, which leaves out the imports.
"""

import json
import sys
import time

import dlib

NOT_PRESENT = (0x7FFFFFFF, 0x7FFFFFFF)  # dlib's mark for a part that an object lacks
ML_MORPH_DEFAULTS = {
    "cascade_depth": 15,
    "feature_pool_size": 500,
    "nu": 0.1,
    "num_test_splits": 20,
    "num_trees_per_cascade_level": 500,
    "oversampling_amount": 10,
    "tree_depth": 4,
}


def whole(image):
    return dlib.rectangle(0, 0, image.shape[1] - 1, image.shape[0] - 1)


def marked(image, points):
    parts = [dlib.point(*(map(round, point) if point else NOT_PRESENT)) for point in points]
    return dlib.full_object_detection(whole(image), parts)


def main() -> None:
    job = json.load(sys.stdin)
    options = dlib.shape_predictor_training_options()
    for name, value in ML_MORPH_DEFAULTS.items():
        setattr(options, name, value)
    options.num_threads = job["threads"]
    cpu, clock = time.process_time(), time.perf_counter()
    seeds = [dlib.load_grayscale_image(path) for path in job["seeds"]]
    objects = [[marked(*seed)] for seed in zip(seeds, job["points"], strict=True)]
    predictor = dlib.train_shape_predictor(seeds, objects, options)
    points = [
        [(part.x, part.y) for part in predictor(image, whole(image)).parts()]
        for image in map(dlib.load_grayscale_image, job["others"])
    ]
    times = {"cpu": time.process_time() - cpu, "clock": time.perf_counter() - clock}
    json.dump({"points": points, **times}, sys.stdout)


if __name__ == "__main__":
    main()
