; The three schemas of encoder/logic/lemma.h hold for true multiplication.
(set-logic QF_NIA)
(declare-const p Int) (declare-const q Int) (declare-const r Int) (declare-const s Int)

; tv_sign_lemma
(push)
(assert (and (>= p 0) (>= q 0)))
(set-info :status sat) (check-sat)
(assert (not (>= (* p q) 0)))
(set-info :status unsat) (check-sat)
(pop)

; tv_zero_lemma
(push)
(assert (= p 0))
(set-info :status sat) (check-sat)
(assert (not (= (* p q) 0)))
(set-info :status unsat) (check-sat)
(pop)

; tv_double_sign_lemma
(push)
(assert (and (>= p 0) (>= q 0) (>= r 0) (>= s 0)))
(set-info :status sat) (check-sat)
(assert (not (>= (+ (* p q) (* r s)) 0)))
(set-info :status unsat) (check-sat)
(pop)
