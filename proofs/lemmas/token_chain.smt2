; Fact (b): one chain of tokens orders all of a view's operations, however many there are.
; The operations are numbered as they run. For a fixed i, induction on j > i shows that j waits for i.
(set-logic UFLIA)
(set-option :finite-model-find true)
(declare-sort Token 0)
(declare-fun input (Int) Token)
(declare-fun result (Int) Token)
(declare-const i Int) (declare-const j Int)

; The second token is made from the first, in any number of steps.
(declare-fun feeds (Token Token) Bool)
(assert (forall ((t Token)) (not (feeds t t))))
(assert (forall ((t Token) (u Token) (v Token)) (=> (and (feeds t u) (feeds u v)) (feeds t v))))

(define-fun waits-for ((later Int) (earlier Int)) Bool
  (or (= (result earlier) (input later)) (feeds (result earlier) (input later))))

; A link: an operation makes its result from its input, and the next takes that result, alone or joined with others.
(define-fun link ((k Int)) Bool (and (feeds (input k) (result k)) (waits-for (+ k 1) k)))

; Base
(push)
(assert (link i))
(set-info :status sat) (check-sat)
(assert (not (waits-for (+ i 1) i)))
(set-info :status unsat) (check-sat)
(pop)

; Step
(push)
(assert (and (< i j) (waits-for j i) (link j)))
(set-info :status sat) (check-sat)
(assert (not (waits-for (+ j 1) i)))
(set-info :status unsat) (check-sat)
(pop)
