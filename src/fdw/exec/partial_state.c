#include "fdw/exec/partial_state.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "fdw/datum/scaled_numeric.h"

struct StateMaker
{
	Oid argument_type;
	Oid state_type;
	NullableDatum initial;
	FmgrInfo transition;
	FmgrInfo serialization; /* if the state is internal */
	ExprState *argument;	/* NULL for count(*) */

	/* Transition functions insist on being called by an Agg node, to learn its memory context. */
	AggState *caller;
};

static const NullableDatum null_datum = {.isnull = true};

static NullableDatum
not_null(Datum datum)
{
	return (NullableDatum){datum, false};
}

static NullableDatum
initial_state(HeapTuple definition, Oid type)
{
	bool is_null;
	Datum spelled = SysCacheGetAttr(AGGFNOID, definition, Anum_pg_aggregate_agginitval, &is_null);
	Oid input, parameter;

	if (is_null)
		return null_datum;
	getTypeInputInfo(type, &input, &parameter);
	return not_null(OidInputFunctionCall(input, TextDatumGetCString(spelled), parameter, -1));
}

StateMaker *
state_maker_create(const Aggref *aggregate, ExprContext *context)
{
	StateMaker *maker = palloc0(sizeof(StateMaker));
	HeapTuple definition = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));
	Form_pg_aggregate form;

	if (!HeapTupleIsValid(definition))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate->aggfnoid);
	form = (Form_pg_aggregate) GETSTRUCT(definition);
	maker->state_type = form->aggtranstype;
	maker->initial = initial_state(definition, form->aggtranstype);
	fmgr_info(form->aggtransfn, &maker->transition);
	if (OidIsValid(form->aggserialfn))
		fmgr_info(form->aggserialfn, &maker->serialization);
	ReleaseSysCache(definition);

	if (aggregate->args != NIL)
	{
		maker->argument_type = linitial_oid(aggregate->aggargtypes);
		maker->argument = ExecInitExpr(linitial_node(TargetEntry, aggregate->args)->expr, NULL);
	}
	maker->caller = makeNode(AggState);
	maker->caller->curaggcontext = context;
	return maker;
}

/*
 * A transition function changes its state in place if it thinks that an Agg node has called it.
 * That would spoil maker->initial, so we pose as an Agg node only where the state is internal.
 */
static NullableDatum
call(const StateMaker *maker, const FmgrInfo *function, NullableDatum state, NullableDatum input)
{
	LOCAL_FCINFO(arguments, 2);
	Datum result;

	InitFunctionCallInfoData(
		*arguments, unconstify(FmgrInfo *, function), function->fn_nargs, InvalidOid,
		maker->state_type == INTERNALOID ? (Node *) maker->caller : NULL, NULL);
	arguments->args[0] = state;
	arguments->args[1] = input;
	result = FunctionCallInvoke(arguments);
	return (NullableDatum){result, arguments->isnull};
}

static NullableDatum
serialize(const StateMaker *maker, NullableDatum state)
{
	return maker->state_type == INTERNALOID && !state.isnull
			   ? call(maker, &maker->serialization, state, null_datum)
			   : state;
}

NullableDatum
state_of_row(const StateMaker *maker)
{
	NullableDatum input = not_null(0);

	if (maker->argument != NULL)
		input.value = ExecEvalExpr(maker->argument, maker->caller->curaggcontext, &input.isnull);
	if (input.isnull)
		return maker->initial;
	if (maker->transition.fn_strict && maker->initial.isnull)
		return input;
	return serialize(maker, call(maker, &maker->transition, maker->initial, input));
}

/*
 * For sum() and avg() of bigint and numeric. The sum is fed to the transition function as one
 * value, or as several if it exceeds a bigint. That leaves the wrong count in the state. Both
 * int8_avg_serialize() and numeric_avg_serialize() write the count first, so we overwrite it.
 */
static NullableDatum
internal_state(const StateMaker *maker, int128 sum, int scale, int64 count)
{
	NullableDatum state = null_datum;
	uint64 big_endian_count = pg_hton64(count);

	if (maker->argument_type == NUMERICOID)
		state = call(maker, &maker->transition, state, not_null(numeric_of_scaled(sum, scale)));
	else
		do
		{
			int64 part = (int64) Max(Min(sum, PG_INT64_MAX), PG_INT64_MIN);

			CHECK_FOR_INTERRUPTS();
			state = call(maker, &maker->transition, state, not_null(Int64GetDatum(part)));
			sum -= part;
		} while (sum != 0);
	state = serialize(maker, state);
	memcpy(VARDATA(DatumGetPointer(state.value)), &big_endian_count, sizeof(big_endian_count));
	return state;
}

static NullableDatum
array_state(Oid element_type, Datum *elements, int count)
{
	return not_null(PointerGetDatum(construct_array(elements, count, element_type, sizeof(int64),
													FLOAT8PASSBYVAL, TYPALIGN_DOUBLE)));
}

static NullableDatum
sum_state(const StateMaker *maker, int128 sum, int scale, int64 count)
{
	if (maker->state_type == INTERNALOID)
		return internal_state(maker, sum, scale, count);
	if (maker->state_type == INT8OID)
		return not_null(Int64GetDatum((int64) sum));
	return array_state(INT8OID, (Datum[]){Int64GetDatum(count), Int64GetDatum((int64) sum)}, 2);
}

/* Integers and decimals are kept as int128, whose low half is the same number as an int64. */
static NullableDatum
extreme_state(const StateMaker *maker, const Expression *input, Value extreme,
			  const TypedField *column)
{
	Field computed = {.name = "",
					  .type = {.kind = TYPE_DECIMAL, .layout = LAYOUT_WIDE, .scale = input->scale}};
	TypedField typed = {column != NULL ? column->field : &computed, maker->argument_type,
						column != NULL ? column->table : ""};

	return not_null(datum_of_value(&typed, &extreme));
}

NullableDatum
state_of_measure(const StateMaker *maker, const Measure *measure, const MeasureState *state,
				 int64 count, const TypedField *column)
{
	if (measure->kind == MEASURE_COUNT)
		return not_null(Int64GetDatum(count));
	if (measure->kind >= MEASURE_MIN)
		return state->extreme.is_null
				   ? null_datum
				   : extreme_state(maker, measure->input, state->extreme, column);
	if (count == 0)
		return maker->initial;
	switch (measure->kind)
	{
		case MEASURE_SUM:
			return sum_state(maker, state->sum, measure->input->scale, count);
		case MEASURE_FLOAT_SUM:
			return not_null(Float4GetDatum((float) state->real_sum));
		case MEASURE_DOUBLE_SUM:
			return not_null(Float8GetDatum(state->real_sum));
		default:
			return array_state(FLOAT8OID,
							   (Datum[]){Float8GetDatum((double) count),
										 Float8GetDatum(state->real_sum),
										 Float8GetDatum(state->squares)},
							   3);
	}
}
