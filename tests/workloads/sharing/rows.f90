! SPDX-License-Identifier: GPL-2.0-only
! False sharing in the allocatable array `grid`: each thread sweeps a row, and Fortran interleaves rows.
program rows
  real(8), allocatable :: grid(:, :)
  integer :: row, column, step

  allocate(grid(2, 2000))
  grid = 0
  !$omp parallel do num_threads(2) private(step, column)
  do row = 1, 2
    do step = 1, 150000
      do column = 1, 2000
        grid(row, column) = grid(row, column) * 0.5 + 1
      end do
    end do
  end do
  if (grid(1, 1) < 0) stop 1
end program
