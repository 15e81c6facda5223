-- Every object of the extension says what it is for. A view's row type is left to the view.
SELECT count(*) > 20 AS has_objects,
       array_agg(pg_describe_object(classid, objid, 0)) FILTER (WHERE description IS NULL) AS lacking
FROM pg_depend LEFT JOIN pg_description ON (classoid, objoid) = (classid, objid)
WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'paimon_fdw') AND deptype = 'e'
  AND NOT EXISTS (SELECT FROM pg_depend part
                  WHERE (part.classid, part.objid, part.deptype) = (pg_depend.classid, pg_depend.objid, 'i'));
