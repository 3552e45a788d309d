#!/usr/bin/env python3
"""Print engine/random/sobol_directions.inc.

The numbers are SciPy's copy of Joe and Kuo's new-joe-kuo-6.21201.
"""

from importlib.resources import files

import numpy as np

DIMENSIONS = 3667  # every primitive polynomial up to degree 15, so each number fits 16 bits

HEADER = """\
/* Made by scripts/make_sobol_directions.py. A line for each dimension from the second on: the bits
 * of its primitive polynomial, then as many initial direction numbers as its degree.
 *
 * From S. Joe and F. Y. Kuo, "Constructing Sobol sequences with better two-dimensional
 * projections", SIAM J. Sci. Comput. 30 (2008), file new-joe-kuo-6.21201, under this licence:
 *
 * Copyright (c) 2008, Frances Y. Kuo and Stephen Joe
 * All rights reserved.
 *
 * Redistribution and use in source and binary forms, with or without modification, are permitted
 * provided that the following conditions are met:
 *
 * * Redistributions of source code must retain the above copyright notice, this list of conditions
 *   and the following disclaimer.
 *
 * * Redistributions in binary form must reproduce the above copyright notice, this list of
 *   conditions and the following disclaimer in the documentation and/or other materials provided
 *   with the distribution.
 *
 * * Neither the names of the copyright holders nor the names of the University of New South Wales
 *   and the University of Waikato and its contributors may be used to endorse or promote products
 *   derived from this software without specific prior written permission.
 *
 * THIS SOFTWARE IS PROVIDED BY THE COPYRIGHT HOLDERS ``AS IS'' AND ANY EXPRESS OR IMPLIED
 * WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS
 * FOR A PARTICULAR PURPOSE ARE DISCLAIMED. IN NO EVENT SHALL THE COPYRIGHT HOLDERS BE LIABLE FOR
 * ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR CONSEQUENTIAL DAMAGES (INCLUDING, BUT
 * NOT LIMITED TO, PROCUREMENT OF SUBSTITUTE GOODS OR SERVICES; LOSS OF USE, DATA, OR PROFITS; OR
 * BUSINESS INTERRUPTION) HOWEVER CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN CONTRACT,
 * STRICT LIABILITY, OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE) ARISING IN ANY WAY OUT OF THE USE
 * OF THIS SOFTWARE, EVEN IF ADVISED OF THE POSSIBILITY OF SUCH DAMAGE.
 */"""


def main() -> None:
    with (files("scipy.stats") / "_sobol_direction_numbers.npz").open("rb") as source:
        table = np.load(source)
        polynomials, initial = table["poly"].tolist(), table["vinit"].tolist()
    print(HEADER)
    for polynomial, numbers in zip(polynomials[1:DIMENSIONS], initial[1:]):
        degree = polynomial.bit_length() - 1
        print("".join(f"{n}," for n in [polynomial, *numbers[:degree]]))


if __name__ == "__main__":
    main()
