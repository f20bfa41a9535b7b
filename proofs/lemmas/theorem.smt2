; The theorem: an execution that has facts (a) and (b) has no data race. An access is one lane of one operation.
(set-logic UFLIA)
(set-option :finite-model-find true)
(declare-sort Access 0) (declare-sort Block 0) (declare-sort View 0) (declare-sort Location 0)
(declare-fun block (Access) Block)
(declare-fun view (Access) View)
(declare-fun location (Access) Location)
(declare-fun writes (Access) Bool)
(declare-fun operation (Access) Int) ; its number among those of its block and view
(declare-fun mutable (View) Bool)
(declare-fun waits-for (Access Access) Bool)
(declare-fun happens-before (Access Access) Bool)
(declare-fun morally-strong (Access Access) Bool)

; The memory model.
(assert (forall ((a Access) (b Access)) (=> (waits-for b a) (happens-before a b))))
(assert (forall ((a Access)) (not (happens-before a a))))
(define-fun conflict ((a Access) (b Access)) Bool
  (and (distinct a b) (= (location a) (location b)) (or (writes a) (writes b))))
(define-fun race ((a Access) (b Access)) Bool
  (and (conflict a b) (not (happens-before a b)) (not (happens-before b a)) (not (morally-strong a b))))

; What Rust's types give: only mutable views are written, and they share no memory with other views.
(assert (forall ((a Access)) (=> (writes a) (mutable (view a)))))
(assert (forall ((a Access) (b Access))
  (=> (and (mutable (view a)) (= (location a) (location b))) (= (view a) (view b)))))

(define-fun share-mutable-view ((a Access) (b Access)) Bool (and (mutable (view a)) (= (view a) (view b))))

; (a), from partitions.smt2: an element belongs to one block, and there to one lane.
(define-fun disjoint () Bool (forall ((a Access) (b Access))
  (=> (and (share-mutable-view a b) (= (location a) (location b)))
      (and (= (block a) (block b)) (=> (= (operation a) (operation b)) (= a b))))))

; (b), from token_chain.smt2.
(define-fun chained () Bool (forall ((a Access) (b Access))
  (=> (and (share-mutable-view a b) (= (block a) (block b)) (< (operation a) (operation b))) (waits-for b a))))

(declare-const x Access) (declare-const y Access) (declare-const z Access)

; The facts allow a conflict, and a second block that writes.
(push)
(assert (and disjoint chained (conflict x y) (writes z) (distinct (block z) (block x))))
(set-info :status sat) (check-sat)
(pop)

; They allow no race.
(push)
(assert (and disjoint chained (race x y)))
(set-info :status unsat) (check-sat)
(pop)

; Neither is enough alone.
(push)
(assert (and disjoint (race x y)))
(set-info :status sat) (check-sat)
(pop)

(push)
(assert (and chained (race x y)))
(set-info :status sat) (check-sat)
(pop)
