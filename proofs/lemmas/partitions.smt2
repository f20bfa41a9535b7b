; Fact (a): the tiles of a partition are disjoint, for any tile size and any tensor size. Integers do not wrap here.
; Two elements are compared throughout. The names of one end in _a, and those of the other in _b.
(set-logic QF_NIA)
(define-fun below ((index Int) (size Int)) Bool (and (<= 0 index) (< index size)))
(define-fun sign-lemma ((p Int) (q Int)) Bool (=> (and (>= p 0) (>= q 0)) (>= (* p q) 0))) ; from multiplication.smt2
(define-fun place ((high Int) (radix Int) (low Int)) Int (+ (* high radix) low))

; A number has only one high and one low digit. Later claims assert instances of this, once it is proved here.
(define-fun digits-are-unique ((radix Int) (high_a Int) (low_a Int) (high_b Int) (low_b Int)) Bool
  (=> (and (below low_a radix) (below low_b radix) (= (place high_a radix low_a) (place high_b radix low_b)))
      (and (= high_a high_b) (= low_a low_b))))
(declare-const radix Int) (declare-const high_a Int) (declare-const low_a Int)
(declare-const high_b Int) (declare-const low_b Int)
(push)
(assert (and (below low_a radix) (below low_b radix)))
(set-info :status sat) (check-sat)
(assert (not (digits-are-unique radix high_a low_a high_b low_b)))
(set-info :status unsat) (check-sat)
(pop)

; On each axis, an element's coordinate is its tile's index times the tile size, plus its lane.
(declare-const tile0 Int) (declare-const index0_a Int) (declare-const lane0_a Int)
(declare-const index0_b Int) (declare-const lane0_b Int)
(define-fun at0_a () Int (place index0_a tile0 lane0_a))
(define-fun at0_b () Int (place index0_b tile0 lane0_b))
(define-fun meet0 () Bool (and (below lane0_a tile0) (below lane0_b tile0) (= at0_a at0_b)))
(define-fun same0 () Bool (and (= index0_a index0_b) (= lane0_a lane0_b)))
(assert (digits-are-unique tile0 index0_a lane0_a index0_b lane0_b))

(declare-const tile1 Int) (declare-const index1_a Int) (declare-const lane1_a Int)
(declare-const index1_b Int) (declare-const lane1_b Int)
(define-fun at1_a () Int (place index1_a tile1 lane1_a))
(define-fun at1_b () Int (place index1_b tile1 lane1_b))
(define-fun meet1 () Bool (and (below lane1_a tile1) (below lane1_b tile1) (= at1_a at1_b)))
(define-fun same1 () Bool (and (= index1_a index1_b) (= lane1_a lane1_b)))
(assert (digits-are-unique tile1 index1_a lane1_a index1_b lane1_b))

(declare-const tile2 Int) (declare-const index2_a Int) (declare-const lane2_a Int)
(declare-const index2_b Int) (declare-const lane2_b Int)
(define-fun at2_a () Int (place index2_a tile2 lane2_a))
(define-fun at2_b () Int (place index2_b tile2 lane2_b))
(define-fun meet2 () Bool (and (below lane2_a tile2) (below lane2_b tile2) (= at2_a at2_b)))
(define-fun same2 () Bool (and (= index2_a index2_b) (= lane2_a lane2_b)))
(assert (digits-are-unique tile2 index2_a lane2_a index2_b lane2_b))

; Ranks 1, 2 and 3: equal coordinates mean the same lane of the same tile.
(push)
(assert meet0)
(set-info :status sat) (check-sat)
(assert (not same0))
(set-info :status unsat) (check-sat)
(pop)

(push)
(assert (and meet0 meet1))
(set-info :status sat) (check-sat)
(assert (not (and same0 same1)))
(set-info :status unsat) (check-sat)
(pop)

(push)
(assert (and meet0 meet1 meet2))
(set-info :status sat) (check-sat)
(assert (not (and same0 same1 same2)))
(set-info :status unsat) (check-sat)
(pop)

; Equal addresses mean equal coordinates, if each stride spans the next axis. Axes are taken by falling stride, and a
; lower rank has size 1 on the first of them.
(declare-const size1 Int) (declare-const size2 Int)
(declare-const stride0 Int) (declare-const stride1 Int) (declare-const stride2 Int)
(declare-const x_a Int) (declare-const y_a Int) (declare-const z_a Int)
(declare-const x_b Int) (declare-const y_b Int) (declare-const z_b Int)
(define-fun in-row ((z Int)) Int (* z stride2))
(define-fun in-plane ((y Int) (z Int)) Int (place y stride1 (in-row z)))
(define-fun address ((x Int) (y Int) (z Int)) Int (place x stride0 (in-plane y z)))

; A low digit that fits keeps the whole number below the next stride. Later claims assert instances of this too.
(define-fun fits ((high Int) (size Int) (radix Int) (low Int) (span Int)) Bool
  (=> (and (below high size) (below low radix) (<= (* size radix) span)) (below (place high radix low) span)))
(declare-const size Int) (declare-const span Int)
(push)
(assert (and (below high_a size) (below low_a radix) (<= (* size radix) span)))
(set-info :status sat) (check-sat)
(assert (sign-lemma (- size 1 high_a) radix))
(assert (not (fits high_a size radix low_a span)))
(set-info :status unsat) (check-sat)
(pop)

(push)
(assert (and (>= stride2 1) (>= stride1 (* size2 stride2)) (>= stride0 (* size1 stride1))))
(assert (and (below y_a size1) (below y_b size1) (below z_a size2) (below z_b size2)))
(assert (= (address x_a y_a z_a) (address x_b y_b z_b)))
(set-info :status sat) (check-sat)
(assert (and (fits z_a size2 stride2 0 stride1) (fits y_a size1 stride1 (in-row z_a) stride0)))
(assert (and (fits z_b size2 stride2 0 stride1) (fits y_b size1 stride1 (in-row z_b) stride0)))
(assert (digits-are-unique stride0 x_a (in-plane y_a z_a) x_b (in-plane y_b z_b)))
(assert (digits-are-unique stride1 y_a (in-row z_a) y_b (in-row z_b)))
(assert (digits-are-unique stride2 z_a 0 z_b 0))
(assert (not (and (= x_a x_b) (= y_a y_b) (= z_a z_b))))
(set-info :status unsat) (check-sat)
(pop)

; A mapped partition: in each round, a block takes the tile numbered round * blocks + block. No two take one number.
(declare-const blocks Int) (declare-const block_a Int) (declare-const round_a Int)
(declare-const block_b Int) (declare-const round_b Int)
(push)
(assert (and (below block_a blocks) (below block_b blocks)))
(assert (= (place round_a blocks block_a) (place round_b blocks block_b)))
(set-info :status sat) (check-sat)
(assert (digits-are-unique blocks round_a block_a round_b block_b))
(assert (not (and (= block_a block_b) (= round_a round_b))))
(set-info :status unsat) (check-sat)
(pop)

; The map cuts the tiles into bands of `band` rows, the last of which may be lower, and walks each column by column.
; `maps` says that a number goes to a row and a column; group and rest are its quotient and remainder by a band's tiles.
(declare-const rows Int) (declare-const columns Int) (declare-const band Int)
(define-fun height ((group Int)) Int (let ((left (- rows (* group band)))) (ite (< left band) left band)))
(define-fun maps ((number Int) (group Int) (rest Int) (step Int) (row Int) (column Int)) Bool (and
  (= number (place group (* band columns) rest)) (below rest (* band columns))
  (= rest (place column (height group) step)) (below step (height group))
  (= row (place group band step))))

; No two numbers go to one tile. With the claim for rank 2, no two blocks or rounds share an element.
(declare-const row Int) (declare-const column Int)
(declare-const number_a Int) (declare-const group_a Int) (declare-const rest_a Int) (declare-const step_a Int)
(declare-const number_b Int) (declare-const group_b Int) (declare-const rest_b Int) (declare-const step_b Int)
(push)
(assert (maps number_a group_a rest_a step_a row column))
(assert (maps number_b group_b rest_b step_b row column))
(set-info :status sat) (check-sat)
(assert (digits-are-unique band group_a step_a group_b step_b))
(assert (not (= number_a number_b)))
(set-info :status unsat) (check-sat)
(pop)
