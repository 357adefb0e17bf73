// RUN: reblock-opt %s --reblock-drop-barriers | FileCheck %s

// CHECK-LABEL: func.func @two_loops
// CHECK: omp.wsloop {
// CHECK: omp.wsloop nowait {
func.func @two_loops(%begin: index, %end: index, %step: index) {
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%begin) to (%end) step (%step) {
        omp.yield
      }
    }
    omp.wsloop {
      omp.loop_nest (%i) : index = (%begin) to (%end) step (%step) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}
