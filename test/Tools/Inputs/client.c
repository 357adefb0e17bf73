/* Calls a library that pads a ?x3 tensor of f32 by one row, as a user would.
   With an argument, it prints the nanoseconds that a call takes. */

#include <dlpack/dlpack.h>
#include <stdio.h>
#include <time.h>

const char *kernel(const DLTensor *inputs, const DLTensor *outputs,
                   void *stream);

int main(int argc, char **argv) {
  float x[2][3] = {{1, 2, 3}, {4, 5, 6}}, y[3][3];
  int64_t inputShape[] = {2, 3}, outputShape[] = {3, 3};
  DLTensor input = {x,          {kDLCPU, 0}, 2, {kDLFloat, 32, 1},
                    inputShape, nullptr,     0};
  DLTensor output = {y,           {kDLCPU, 0}, 2, {kDLFloat, 32, 1},
                     outputShape, nullptr,     0};
  const char *message = kernel(&input, &output, nullptr);
  if (message) {
    printf("error: %s\n", message);
    return 0;
  }
  if (argc > 1) {
    enum { Calls = 2000000 };
    clock_t start = clock();
    for (int i = 0; i < Calls; ++i)
      kernel(&input, &output, nullptr);
    printf("%.0f\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / Calls);
    return 0;
  }
  for (int row = 0; row < 3; ++row)
    printf("%g %g %g\n", y[row][0], y[row][1], y[row][2]);
  return 0;
}
