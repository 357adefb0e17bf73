"""Prints a Keras layer as MLIR. Its output, tidied, is keras_dilated.mlir."""

import keras
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

layer = keras.layers.Conv2D(1, 3, dilation_rate=2, padding="same", use_bias=False, kernel_initializer="ones")
layer.build([None, 3, 5, 1])
function = tf.function(layer).get_concrete_function(tf.TensorSpec([1, 3, 5, 1]))
print(tf.mlir.experimental.convert_function(convert_variables_to_constants_v2(function)))
