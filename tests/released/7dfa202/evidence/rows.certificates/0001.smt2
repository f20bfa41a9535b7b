; Written by tileverify. `unsat` shows: A1 (store_ptr_tko at dumps/rows.tir:13) and A1 (store_ptr_tko at dumps/rows.tir:13) do not race between blocks
; A1 (store_ptr_tko at dumps/rows.tir:13) and A1 (store_ptr_tko at dumps/rows.tir:13) do not race between blocks
(set-logic QF_UFLIA)
(set-info :status unsat)
(declare-const x4 Int) ; grid[0]
(declare-const x38 Int) ; block0
(declare-const x167 Int) ; block0'
(declare-const x39 Int) ; lane0
(declare-const x3 Int) ; pitch
(declare-const x40 Int) ; pitch*block0
(declare-const x43 Int) ; wrap32(lane0 + pitch*block0)
(declare-const x168 Int) ; lane0'
(declare-const x174 Int) ; pitch*block0'
(declare-const x177 Int) ; wrap32(lane0' + pitch*block0')
(declare-const x200 Int) ; (lane0' + pitch*block0' + 2**31) // 2**32
(declare-const x201 Int) ; (lane0' + pitch*block0' + 2**31) % 2**32
(declare-const x253 Int) ; (lane0 + pitch*block0 + 2**31) // 2**32
(declare-const x254 Int) ; (lane0 + pitch*block0 + 2**31) % 2**32
(assert (>= (+ (* 1 x4) (* (- 1) x38) (- 1)) 0))
(assert (>= (+ (* 1 x4) (* (- 1) x167) (- 1)) 0))
(assert (distinct (+ (* 1 x38) (* (- 1) x167) 0) 0))
(assert (= (+ (* 1 x43) (* (- 1) x177) 0) 0))
(assert (>= (+ (* 1 x177) 2147483648) 0))
(assert (>= (+ (* (- 1) x177) 2147483647) 0))
(assert (= (+ (* 1 x168) (* 1 x174) (* (- 1) x177) (* (- 4294967296) x200) 0) 0))
(assert (>= x200 0))
(assert (>= (+ (* (- 1) x200) 1) 0))
(assert (= (+ (* 1 x168) (* 1 x174) (* (- 4294967296) x200) (* (- 1) x201) 2147483648) 0))
(assert (>= x201 0))
(assert (>= (+ (* (- 1) x201) 4294967295) 0))
(assert (>= x174 0))
(assert (>= (+ (* (- 1) x174) 4294901760) 0))
(assert (and (or (>= (+ (* (- 1) x3) (* 1 x174) 0) 0) (>= (+ (* (- 1) x167) 0) 0)) (or (= x174 0) (distinct x167 0)) (>= (+ (* (- 1) x167) (* 1 x174) 0) 0)))
(assert (>= x168 0))
(assert (>= (+ (* (- 1) x168) 63) 0))
(assert (>= (+ (* 1 x43) 2147483648) 0))
(assert (>= (+ (* (- 1) x43) 2147483647) 0))
(assert (= (+ (* 1 x39) (* 1 x40) (* (- 1) x43) (* (- 4294967296) x253) 0) 0))
(assert (>= x253 0))
(assert (>= (+ (* (- 1) x253) 1) 0))
(assert (= (+ (* 1 x39) (* 1 x40) (* (- 4294967296) x253) (* (- 1) x254) 2147483648) 0))
(assert (>= x254 0))
(assert (>= (+ (* (- 1) x254) 4294967295) 0))
(assert (>= x40 0))
(assert (>= (+ (* (- 1) x40) 4294901760) 0))
(assert (and (or (>= (+ (* (- 1) x3) (* 1 x40) 0) 0) (>= (+ (* (- 1) x38) 0) 0)) (or (= x40 0) (distinct x38 0)) (>= (+ (* (- 1) x38) (* 1 x40) 0) 0)))
(assert (>= (+ (* 1 x3) (- 64)) 0))
(assert (>= (+ (* (- 1) x3) 65536) 0))
(assert (>= x39 0))
(assert (>= (+ (* (- 1) x39) 63) 0))
(assert (>= x167 0))
(assert (>= (+ (* (- 1) x167) 65535) 0))
(assert (>= x38 0))
(assert (>= (+ (* (- 1) x38) 65535) 0))
(assert (>= (+ (* 1 x4) (- 1)) 0))
(assert (>= (+ (* (- 1) x4) 65536) 0))
(assert (or (distinct (+ (* 1 x3) (- 64)) 0) (= (+ (* 64 x167) (* (- 1) x174) 0) 0)))
(assert (>= (+ (* (- 64) x167) (* 1 x174) 0) 0))
(assert (and (or (>= (+ (* (- 1) x3) (* 1 x40) (* (- 1) x174) 0) 0) (>= (+ (* (- 1) x38) (* 1 x167) 0) 0)) (or (>= (+ (* (- 1) x3) (* (- 1) x40) (* 1 x174) 0) 0) (>= (+ (* 1 x38) (* (- 1) x167) 0) 0)) (or (distinct (+ (* 1 x38) (* (- 1) x167) 0) 0) (= (+ (* 1 x40) (* (- 1) x174) 0) 0))))
(assert (or (>= (+ (* (- 1) x3) (* (- 1) x40) (* 1 x174) 0) 0) (>= (+ (* 1 x38) (* (- 1) x167) 0) 0)))
(check-sat)
