; The facts that define_division in encoder/logic/atom.c gives the solver hold for floor division, and no other
; quotient and remainder meet them.
(set-logic QF_NIA)
(declare-const a Int) (declare-const d Int) (declare-const q Int) (declare-const r Int)

; The remainder has the divisor's sign. Division by zero gives 0 and leaves the dividend.
(define-fun quotient () Int (ite (= d 0) 0 (ite (> d 0) (div a d) (div (- a) (- d)))))
(define-fun remainder () Int (ite (= d 0) a (ite (> d 0) (mod a d) (- (mod (- a) (- d))))))

(define-fun facts ((q Int) (r Int)) Bool (and
  (= a (+ (* q d) r))
  (=> (> d 0) (and (<= 0 r) (< r d)))
  (=> (and (>= a 0) (> d 0)) (>= q 0))
  (=> (= d 0) (= q 0))
  (=> (< d 0) (and (<= 0 (- r)) (< (- r) (- d))))))

; They hold, whatever the divisor's sign.
(push)
(assert (> d 0))
(set-info :status sat) (check-sat)
(assert (not (facts quotient remainder)))
(set-info :status unsat) (check-sat)
(pop)

(push)
(assert (<= d 0))
(set-info :status sat) (check-sat)
(assert (not (facts quotient remainder)))
(set-info :status unsat) (check-sat)
(pop)

; They have one solution.
(declare-const q2 Int) (declare-const r2 Int)
(push)
(assert (and (facts q r) (facts q2 r2)))
(set-info :status sat) (check-sat)
(assert (not (and (= q q2) (= r r2))))
(set-info :status unsat) (check-sat)
(pop)
