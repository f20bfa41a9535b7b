; Written by tileverify. `unsat` shows: A1 (store_ptr_tko at dumps/rows.tir:13) and A1 (store_ptr_tko at dumps/rows.tir:13) do not race within one execution
; A1 (store_ptr_tko at dumps/rows.tir:13) and A1 (store_ptr_tko at dumps/rows.tir:13) do not race within one execution
(set-logic QF_UFLIA)
(set-info :status unsat)
(declare-const x4 Int) ; grid[0]
(declare-const x38 Int) ; block0
(declare-const x39 Int) ; lane0
(declare-const x168 Int) ; lane0'
(declare-const x3 Int) ; pitch
(declare-const x40 Int) ; pitch*block0
(declare-const x43 Int) ; wrap32(lane0 + pitch*block0)
(declare-const x327 Int) ; wrap32(pitch*block0 + lane0')
(declare-const x343 Int) ; (pitch*block0 + lane0' + 2**31) // 2**32
(declare-const x344 Int) ; (pitch*block0 + lane0' + 2**31) % 2**32
(declare-const x253 Int) ; (lane0 + pitch*block0 + 2**31) // 2**32
(declare-const x254 Int) ; (lane0 + pitch*block0 + 2**31) % 2**32
(assert (>= (+ (* 1 x4) (* (- 1) x38) (- 1)) 0))
(assert (distinct (+ (* 1 x39) (* (- 1) x168) 0) 0))
(assert (= (+ (* 1 x43) (* (- 1) x327) 0) 0))
(assert (>= (+ (* 1 x327) 2147483648) 0))
(assert (>= (+ (* (- 1) x327) 2147483647) 0))
(assert (= (+ (* 1 x40) (* 1 x168) (* (- 1) x327) (* (- 4294967296) x343) 0) 0))
(assert (>= x343 0))
(assert (>= (+ (* (- 1) x343) 1) 0))
(assert (= (+ (* 1 x40) (* 1 x168) (* (- 4294967296) x343) (* (- 1) x344) 2147483648) 0))
(assert (>= x344 0))
(assert (>= (+ (* (- 1) x344) 4294967295) 0))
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
(assert (>= x168 0))
(assert (>= (+ (* (- 1) x168) 63) 0))
(assert (>= x39 0))
(assert (>= (+ (* (- 1) x39) 63) 0))
(assert (>= x38 0))
(assert (>= (+ (* (- 1) x38) 65535) 0))
(assert (>= (+ (* 1 x4) (- 1)) 0))
(assert (>= (+ (* (- 1) x4) 65536) 0))
(check-sat)
