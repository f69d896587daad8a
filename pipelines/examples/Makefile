# A pipeline of four stages, the first two of which `make -j` runs side by side.
# `_SUCCESS` appears only with a whole result, so a stage that fails is never up to date.

ORDERS ?= shop/orders.csv
CUSTOMERS ?= shop/customers.csv
RUN = tabmill run
INTO = -o $(@D) --overwrite

build/best/_SUCCESS: build/joined/_SUCCESS
	$(RUN) topk $(<D) --by 2 -k 2 $(INTO)

build/joined/_SUCCESS: build/spent/_SUCCESS build/shanghai/_SUCCESS
	$(RUN) join --left build/spent --right build/shanghai --on customer $(INTO)

build/spent/_SUCCESS: $(ORDERS)
	$(RUN) groupby $< --key customer --agg sum:amount $(INTO)

build/shanghai/_SUCCESS: $(CUSTOMERS)
	$(RUN) filter $< --where 'city = Shanghai' --select customer,name $(INTO)
